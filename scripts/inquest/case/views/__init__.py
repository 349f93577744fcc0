"""Files and texts made from a case's journal. They can always be made again."""

from __future__ import annotations

import json
from pathlib import Path

from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.case.views.debug_file import debug_file, hypotheses_file
from inquest.case.views.state_file import state_of


def render(layout: Layout, case: Case) -> dict[Path, str]:
    return {
        layout.debug_file: debug_file(case),
        layout.hypotheses_file: hypotheses_file(case),
        layout.state_file: json.dumps(state_of(layout, case), ensure_ascii=False, indent=1) + "\n",
    }
