"""The manual's public server, run as it is written, but on loopback and in a folder of the test's."""

import re
import shlex
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager

from tests.browser.harness import ROOT, free_port, running
from tests.needs import unavailable

MANUAL = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8")
# Caddy must contact nothing, and so cannot get a certificate. A second site brings one for all on this address.
_OFFLINE = """{{
admin off
auto_https off
default_bind 127.0.0.1
}}
https://127.0.0.1:{unused} {{
tls certificate.pem key.pem
}}
http://127.0.0.1:{ready} {{
respond ready
}}
"""
_CERTIFY = (
    "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=127.0.0.1 "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(f"no {program} on PATH")


def block(language, start=""):
    return re.search(rf"```{language}\n({re.escape(start)}.*?)```", MANUAL, re.S)[1]


def moved(text, folder):
    """With this Python's programs, and with `folder` as the root of /etc and /var."""
    text = re.sub(r"(?=/etc/|/var/)", str(folder), text)
    return text.replace("/opt/cluster-explorer/bin", sysconfig.get_path("scripts"))


def settings(unit, name):
    return [word for line in re.findall(rf"^{name}=(.*)", unit, re.M) for word in shlex.split(line)]


def make_key(folder):
    need("openssl")
    (folder / "etc").mkdir()
    subprocess.run(["sh", "-ec", moved(block("sh", "(umask"), folder)], check=True)


@contextmanager
def public_server(folder, more_sites=""):
    """The unit's process behind Caddy, with its `url`, host `key`, `data` folder and `certificate`."""
    need("caddy")
    inner, outer, ready = free_port(), free_port(), free_port()

    def on_loopback(text):
        return text.replace("5006", str(inner)).replace("study.example.org", f"127.0.0.1:{outer}")

    make_key(folder)
    subprocess.run(_CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    offline = _OFFLINE.format(unused=free_port(), ready=ready)
    (folder / "Caddyfile").write_text(f"{offline}https://{on_loopback(block('caddyfile'))}{more_sites}")
    unit = moved(on_loopback(block("ini")), folder)
    (key_file,) = settings(unit, "EnvironmentFile")
    variables = settings(unit, "Environment") + (folder / key_file).read_text().split()
    # A service inherits nothing, and starts in /.
    command = ["env", "-i", f"PYTHONPATH={ROOT}", *variables, *settings(unit, "ExecStart")]
    caddys_own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    with (
        running(command, f"http://127.0.0.1:{inner}/static/js/bokeh.min.js", cwd="/") as server,
        running(["caddy", "run"], f"http://127.0.0.1:{ready}/", caddys_own, folder),
    ):
        server.url, server.certificate = f"https://127.0.0.1:{outer}/apps", str(folder / "certificate.pem")
        server.key = dict(each.split("=") for each in variables)["EXPLORER_HOST_KEY"]
        server.data = folder.joinpath("var", "lib", *settings(unit, "StateDirectory"))
        yield server
