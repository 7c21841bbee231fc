"""An environment in which the pinned agents run offline, apart from this machine's settings and logins."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
AGENTS_FOLDER = ROOT / ".tools/node_modules/.bin"


def environment(home: Path) -> dict[str, str]:
    return {
        "PATH": os.pathsep.join([str(AGENTS_FOLDER), os.environ["PATH"]]),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "npm_config_offline": "true",
        **{f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ("DATA", "CONFIG", "CACHE", "STATE")},
        **{
            f"OPENCODE_DISABLE_{name}": "1"
            for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        },
    }
