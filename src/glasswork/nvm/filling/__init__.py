"""`nvm fill`: learn from the typed cells of a table's column, and fill in its empty ones.

| Stage | Modules |
|---|---|
| Read | `column`, with `sheet`, `delimited`, `workbook`, `frames` and `lookups` |
| Learn | `learning` from the `sources`, and `specialising` to the table; or else `using` |
| Judge | `evidence` and `forms` say what typed rows show; `doubts` applies it to each row |
| Write | `copying`, with `formulas`; `completing`, `report` and `saved`, with `sql` |
"""
