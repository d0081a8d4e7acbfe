"""A folder laid out as GEO's file server is, served on a loopback port."""

import gzip
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


def series_matrix(platform):
    return (
        '!Series_title\t"A study"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        f'!Sample_platform_id\t"{platform}"\t"{platform}"\n!series_matrix_table_begin\n'
        "ID_REF\tGSM1\tGSM2\np1\t1.5\t2.5\np2\t3.5\t4.5\n!series_matrix_table_end\n"
    )


FILES = {
    "series/GSE12nnn/GSE12345/matrix/GSE12345_series_matrix.txt.gz": series_matrix("GPL1234"),
    "series/GSEnnn/GSE7/matrix/GSE7-GPL1234_series_matrix.txt.gz": series_matrix("GPL1234"),
    "series/GSEnnn/GSE7/matrix/GSE7-GPL5_series_matrix.txt.gz": series_matrix("GPL5"),
    "platforms/GPL1nnn/GPL1234/annot/GPL1234.annot.gz": (
        "^Annotation\n!platform_table_begin\nID\tGene symbol\np1\tTP53\np2\tMYC\n"
        "!platform_table_end\n"
    ),
    "datasets/GDSnnn/GDS9/soft/GDS9_full.soft.gz": (
        "^DATASET = GDS9\n!dataset_table_begin\nID_REF\tGSM1\tGene symbol\np1\t1.5\tTP53\n"
        "p2\t2.5\tMYC\n!dataset_table_end\n"
    ),
}


class Handler(SimpleHTTPRequestHandler):
    """GDS1 is cut off, GDS2 has moved, and GDS3 gets no answer."""

    def do_GET(self):
        self.server.asked.append(self.path)
        if "GDS1_" in self.path:
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
        elif "GDS2_" in self.path:
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
        elif "GDS3_" not in self.path:
            super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """The server's `address` is the mirror, and `asked` lists the paths it was asked for."""
    for path, content in FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(gzip.compress(content.encode()))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.address, server.asked = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
