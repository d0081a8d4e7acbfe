"""Pages for those who are not let in to the dashboard: plain HTML, with at most a form."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flask import render_template_string

from genequilt.app import urls

_TEMPLATE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }} · genequilt</title>
<link rel="icon" href="{{ asset('icons/logo.svg') }}">
<link rel="stylesheet" href="{{ asset('styles/base.css') }}">
<link rel="stylesheet" href="{{ asset('styles/access.css') }}">
<script type="module" src="{{ asset('theme.mjs') }}"></script>
<body class="plain">
<main class="card">
  <img src="{{ asset('icons/logo.svg') }}" alt="">
  <h1>{{ title }}</h1>
  <p>{{ text }}</p>
  {% if fields %}
  <form method="post">
    {% for field in fields %}
    <label>{{ field.label }}
      <input name="{{ field.name }}" type="{{ field.kind }}" autocomplete="{{ field.name }}"
        value="{{ field.value }}" autocapitalize="none" required
        {% if not field.value %}autofocus{% endif %}>
    </label>
    {% endfor %}
    <p class="problem" role="alert">{{ problem }}</p>
    <button class="button primary">{{ submit }}</button>
  </form>
  {% endif %}
  {% if back %}<a class="button" href="{{ back }}">Cancel</a>{% endif %}
</main>
"""


class Field(NamedTuple):
    """`name` is also what password managers know the field by."""

    name: str
    label: str
    kind: str = "password"
    value: str = ""


def plain_page(title: str, text: str, fields: Sequence[Field] = (), **form: Any) -> str:
    """`form` may hold the `submit` button's label, a `problem` and a link `back`."""
    return render_template_string(
        _TEMPLATE, title=title, text=text, fields=fields, asset=urls.asset, **form
    )
