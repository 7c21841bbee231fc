"""The manual's code blocks, for tests to run."""

from markdown_it import MarkdownIt

from tests.support.examples import ROOT


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def sections(page):
    """The code blocks under each heading."""
    found, parsed = {}, tokens(page)
    for place, token in enumerate(parsed):
        if token.type == "heading_open":
            heading = parsed[place + 1].content
            assert heading not in found, f"{page.name} has two headings '{heading}'"
            found[heading] = []
        elif token.type == "fence":
            found[heading].append(token)
    return found


def blocks(page, heading, language):
    found = [token.content for token in sections(ROOT / "docs" / page)[heading] if token.info == language]
    assert found
    return found


def block(page, heading, language):
    [only] = blocks(page, heading, language)
    return only


def console(page, heading):
    """The arguments of the one `trace` command in a block, and what it is shown to print."""
    command, _, shown = block(page, heading, "console").partition("\n")
    return command.removeprefix("$ trace ").split(), shown
