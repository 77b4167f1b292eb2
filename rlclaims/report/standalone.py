"""The report as one file, for a viewer such as MLflow's that can't reach the files beside it."""

import base64
import re
from pathlib import Path

PICTURE = re.compile(r'(?<=<img src=")([\w/-]+\.(png|gif))(?=")')


def standalone(reports: Path) -> str:
    def inline(match: re.Match[str]) -> str:
        content = base64.b64encode((reports / match[1]).read_bytes()).decode()
        return f"data:image/{match[2]};base64,{content}"

    page = PICTURE.sub(inline, (reports / "index.html").read_text("utf-8"))
    return page.replace("<body>", '<body class="standalone">', 1)
