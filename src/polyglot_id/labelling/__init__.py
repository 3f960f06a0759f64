"""Add the language to every row of files. `polyglot-id label` is `label_files`."""

from polyglot_id.errors import needs_extra

with needs_extra("files"):
    from polyglot_id.labelling.labellers import RecordLabeller, TextLabeller
    from polyglot_id.labelling.running import label_files
    from polyglot_id.labelling.settings import Settings, Summary

__all__ = ["RecordLabeller", "Settings", "Summary", "TextLabeller", "label_files"]
