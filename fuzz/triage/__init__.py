"""From failures to their causes, and round those that are known. docs/triage.md says how."""
