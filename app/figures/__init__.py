"""Results to pictures. Nothing here imports Dash or fits anything."""
