"""The headings, keys and statuses of GSD's debug files, with the other names that models give them."""

from __future__ import annotations

from inquest.interop.markdown import spellings

FRONT = spellings(
    {
        "status": "state",
        "trigger": "",
        "slug": "",
        "created": "created_at started_at date",
        "updated": "updated_at resolved_at",
        "goal": "",
        "debug_id": "",
    }
)

# A heading counts if it begins with one of these. Those that are also resolution keys hold that key's value.
SECTIONS = spellings(
    {
        "focus": "current_focus working_hypothesis current_hypothesis",
        "symptoms": "symptom problem observed bug_report",
        "reproduction": "steps_to_reproduce repro",
        "eliminated": "ruled_out rejected_hypotheses",
        "hypotheses": "hypothesis open_hypotheses",
        "evidence": "investigation findings observations",
        "resolution": "conclusion",
        "root_cause": "root_causes diagnosis",
        "fix": "fixes solution",
        "verification": "validation",
        "files_changed": "changed_files files_modified",
        "review": "specialist_review",
    }
)

FOCUS = spellings({"hypothesis": "", "test": "", "expecting": "", "next_action": "next next_step next_steps"})

SYMPTOMS = spellings(
    {
        "expected": "expected_behavior expected_behaviour",
        "actual": "actual_behavior actual_behaviour observed",
        "errors": "error error_messages error_message",
        "reproduction": "repro steps steps_to_reproduce",
        "started": "timeline since",
    }
)

ELIMINATED = spellings({"hypothesis": "", "evidence": "reason why refuted_by", "timestamp": "time"})

EVIDENCE = spellings(
    {
        "timestamp": "time",
        "checked": "action file",
        "found": "finding findings observation result",
        "implication": "conclusion",
        "source": "",
    }
)

RESOLUTION = spellings(
    {
        "root_cause": "root_causes cause",
        "fix": "fix_applied fixes",
        "verification": "validation verified",
        "files_changed": "files files_modified",
        "status": "",
    }
)

KNOWLEDGE = spellings(
    {
        "date": "",
        "error_patterns": "error_pattern",
        "root_cause": "root_causes",
        "fix": "",
        "files_changed": "",
    }
)

# A status counts if it begins with one of these. Any other leaves the case open.
RESOLVED = ("resolved", "complete", "fixed", "closed", "done", "verified")
DIAGNOSED = ("diagnosed", "root_cause_found")
ABANDONED = ("abandoned", "wontfix", "wont_fix", "won_t_fix", "cancelled")
AWAITING = ("awaiting_human", "awaiting_user", "awaiting_verif")

REFUTED = r"(?i)\b(?:ruled out|eliminated|refuted|rejected|disproved?n?)\b"
CONFIRMED = r"\b(?:CONFIRMED|VERIFIED)\b|(?i:[\[(]confirmed)"
