from graphlib import TopologicalSorter
from html.parser import HTMLParser

import grimp
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id.evaluation import html

FRAGMENTS = ["<b>", "</td>", "&amp;", "{{ 7 * 7 }}", "{% raw %}", "<!--", '"', "'", "é"]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes))

    def handle_data(self, text):
        self.texts.append(text.strip())


def page_of(text):
    parts = html.paragraph(text), html.table([text], [[text]]), html.facts({text: text})
    return Parsed(html.page(text, html.section(text, text, *parts)))


@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1).map("".join))
def test_any_text_stays_text(text):
    page, plain = page_of(text), page_of("plain")
    assert page.tags == plain.tags
    assert page.texts.count(text) == plain.texts.count("plain") == 9


def test_no_module_of_evaluation_imports_itself_by_way_of_others():
    graph = grimp.build_graph("polyglot_id", exclude_type_checking_imports=True, cache_dir=None)
    modules = graph.find_descendants("polyglot_id.evaluation")
    imports = {name: graph.find_modules_directly_imported_by(name) for name in modules}
    assert modules <= set(TopologicalSorter(imports).static_order())  # it raises on a circle
