"""Keep out of the reference the members that only Glasswork's own modules call."""

from typing import Any

import griffe

_OF_ANY_CLASS = {"from_folder", "from_run", "from_table", "restore", "to_table"}
_OF_CLASS = {
    "Examples": {"check_learnable", "distinct", "has_open_vocabulary", "keys", "of_values", "task"},
    "Paths": {"departures"},
    "PythonProgram": {
        *("for_words", "is_typed", "prints", "reads_text", "symbol_constants", "takes_literals"),
        *("typed_for", "widens", "wider", "entry", "error", "inference", "item", "module", "own"),
    },
    "TrainedModel": {"showcase"},
}


class Unlisted(griffe.Extension):
    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        for name in cls.members.keys() & (_OF_ANY_CLASS | _OF_CLASS.get(cls.name, set())):
            cls.del_member(name)
