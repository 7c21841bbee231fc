"""What a page of the viewer says."""

import html
import re


def text_of(response):
    main = response.text.partition("<main")[2].partition("</main")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def rows(page, section):
    """The text of each row of a table, in a browser."""
    return [" ".join(text.split()) for text in page.locator(f"{section} tbody tr").all_inner_texts()]
