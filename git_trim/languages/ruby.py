"""Ruby. A `require` is a call like any other, and binds no name."""

from git_trim.languages.base import Language, binders, words


class Ruby(Language):
    name = "ruby"
    extensions = words(".rb .rake")
    comment_marks = ("#",)

    blocks = words("program body_statement block_body then else do begin ensure")
    bare_blocks = words("body_statement block_body then do")
    clauses = words("ensure")
    heredocs = words("heredoc_body")
    ifs = words("if unless")
    tries = words("begin")
    handlers = words("rescue")
    entries = words("when in_clause")
    strings = words("string heredoc_body")
    jumps = words("return raise break next redo retry yield exit abort")

    identifiers = words("identifier constant instance_variable")
    keywords = words("pair")
    keyword_field = "key"
    functions = words("method singleton_method")
    classes = words("class module")
    parameter_lists = words("method_parameters")
    binders = binders(
        variables="assignment.left",
        definitions="method.name singleton_method.name class.name module.name",
        parameters="method_parameters block_parameters lambda_parameters exception_variable",
    )
    not_patterns = words("call element_reference instance_variable")
    # As in `before_action :name`.
    texts_with_names = words("simple_symbol")

    assignment_declares = True
    has_implicit_this = True
    shares_names = True
    contracts = (words("== eql? hash"),)
