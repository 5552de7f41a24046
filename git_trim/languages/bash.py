"""Shell scripts, as Bash reads them."""

from git_trim.languages.base import Language, binders, words


class Bash(Language):
    name = "bash"
    extensions = words(".sh .bash")
    comment_marks = ("#",)

    blocks = words(
        "program compound_statement do_group if_statement elif_clause else_clause case_statement "
        "case_item"
    )
    clauses = words("elif_clause else_clause")
    lists = words("array")
    strings = words("string raw_string heredoc_body")
    jumps = words("return exit break continue")

    identifiers = words("word variable_name")
    functions = words("function_definition")
    binders = binders(variables="variable_assignment.name", definitions="function_definition.name")
