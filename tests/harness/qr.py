"""Reading QR codes with zbar."""

import subprocess


def _output(*command, data):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def scan(image):
    """The text in a PNG, PBM or SVG picture."""
    if image.startswith(b"<svg"):
        image = _output("rsvg-convert", data=image)
    return _output("zbarimg", "--quiet", "--raw", "--nodbus", "-", data=image).decode().rstrip("\n")
