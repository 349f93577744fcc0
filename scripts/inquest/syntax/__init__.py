"""Source code as tokens and statements, in each language that Inquest reads."""
