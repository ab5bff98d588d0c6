"""Reports say what was established, and users' text stays text in them."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import exactsearch as es
from exactsearch.cli import main
from exactsearch.display import as_markdown
from exactsearch.display.document import Code, Heading, Listing, Paragraph, Table
from exactsearch.display.letters import text_tex
from exactsearch.errors import printable

MARKUP = r"<script>alert(1)</script></title> $x$ \input{notes} \(y\) & % ^ ~ _ **b** `c` ![i](//x.invalid) |"
CLAIMS = f"""
claim wrong_ñ_中: {MARKUP}
    given n in 1..
    given t in subsets(n)
    given P in dist(n)
    show P(t) <= len(t) / n
    within n <= 2, grid 2
    expect refuted

claim sampled
    given n in 1..
    given P in dist(n)
    show max(P) >= 1 / n
    within n <= 3, grid 4
"""
TAGS = """html head meta title style body h1 h2 p em strong small code pre a table thead tbody tr th td dl dt
    dd wbr math mrow mi mn mo mtext mspace mfrac msqrt msub msup munder munderover mtable mtr mtd"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.pieces = [], [], []
        self.feed(html)
        self.close()
        self.text = "".join(self.pieces)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture(scope="module")
def results():
    return es.verify(CLAIMS, method="enumerate", timeout=300)


@pytest.fixture(scope="module")
def proved():
    return es.verify("lemma_6_2", timeout=300)[0]


def test_the_page_has_statements_verdicts_scopes_and_witnesses(results):
    text = Page(es.report(results)).text
    assert "1 refuted, 1 checked." in text
    assert "n=2; t={0}; P=(1,0)" in text
    assert f"checked (sampled at n = 1..3 on the multiples of 1/4; {1 + 5 + 15} cases)" in text
    assert "evidence, not proof" in text
    assert "proved" not in text


def test_the_page_is_self_contained_and_markup_stays_text(results):
    html = es.report(results, title=MARKUP + "\x1b")
    page = Page(html)
    assert html.isascii()
    assert set(page.tags) <= set(TAGS.split())
    assert page.text.count(MARKUP) == 3
    assert "\x1b" not in page.text
    assert not re.search(r"url\(|@import", html)
    assert not [name for name, _ in page.attributes if name == "src" or name.startswith("on")]
    links = [value for name, value in page.attributes if name == "href"]
    assert links == ["#wrong_%C3%B1_%E4%B8%AD", "#sampled"]
    assert [value for name, value in page.attributes if name == "id"] == ["wrong_ñ_中", "sampled"]


def test_latex_is_ascii_and_markup_stays_text(results):
    tex = es.report(results, format="latex", title=r"\end{document}")
    assert tex.isascii()
    assert tex.count(r"\end{document}") == 1
    assert r"\input" not in tex
    assert r"\textbackslash{}input\{notes\}" in tex
    assert r"\texttt{wrong\_\~{n}\_{[U+4E2D]}}" in tex
    assert re.findall(r"\\begin\{(\w+)", tex).count("list") == tex.count(r"\end{list}") > 0


ANY_TEXT = st.text(st.one_of(st.sampled_from(MARKUP + "#{}[]\n\x00@:.-1w"), st.characters()), max_size=30)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(ANY_TEXT)
def test_no_text_can_give_tex_a_command(text):
    tex = text_tex(text)
    ours = r"\\ensuremath\{(-|\\\w+(\{\w\})?)\}|\\textsuperscript|\\(text[a-z]+|[a-zA-Z]{1,2})\{\}|\\[#$%&_{}]|\\[`'^~=u.\"rHvc](?=\{)"  # noqa: E501
    rest = re.sub(ours, "", tex)
    assert tex.isascii() and tex.isprintable()
    assert not set(rest) & set("\\#$%&_^~")
    assert rest.count("{") == rest.count("}")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(ANY_TEXT.map(lambda text: f"a{text}z"))
def test_no_text_can_give_a_notebook_markup(text):
    blocks = [Heading("name", text), Paragraph([text, Code(text)]), Table([text], [[[text]]], [1])]
    page = Page(MarkdownIt().enable("table").render(as_markdown.fragment(blocks)))
    assert set(page.tags) <= {"p", "strong", "code", "span", "table", "thead", "tbody", "tr", "th", "td"}
    assert page.text.count(printable(text)) == 5
    assert all(piece in "$\\" for piece in page.pieces if {*piece} & {*"$\\"})  # no TeX for a viewer to find
    listing = Page(MarkdownIt().render(as_markdown.fragment([Listing([text, "```", "<b>"])])))
    assert listing.tags == ["pre", "code"]


def test_the_kernels_proof_has_each_step_with_its_reason(proved):
    proved = replace(proved, proof=proved.proof.as_checked)
    count = len(proved.proof.steps)
    tex = es.latex(proved.proof)
    assert re.findall(r"\\item\[\{(\d+)\.\}\] \$", tex) == [str(i + 1) for i in range(count)]
    assert tex in es.report(proved, format="latex")
    page = Page(es.report(proved))
    assert page.tags.count("small") == count
    assert "proved for all sizes" in page.text
    assert all(fact in page.text for fact in proved.rests_on)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"verdict": "proved-in-scope"}, "proved-in-scope (true for all real values at n = 1..2; sampled"),
        ({"verdict": "checked"}, "checked (true for all real values at n = 1..2; sampled at n = 1..3"),
        ({"verdict": "unknown", "reason": "time ran out"}, "unknown (no failure for all real values"),
        ({"verdict": "vacuous"}, "vacuous (no case for all real values"),
    ],
)
def test_a_weaker_verdict_says_how_far_it_goes(results, change, words):
    result = replace(results["sampled"], proved_scope={"n": [1, 2]}, **change)
    text = Page(es.report(result)).text
    assert words in text
    assert ("(expected holds)" in text) == (result.verdict in ("unknown", "vacuous"))
    assert "for all sizes" not in text


def test_long_values_are_complete_and_can_wrap():
    long = "claim a\ngiven k in 0..1\nshow [1/(i + 1) for i in range(40)] == [k]\nclaim b\nshow 10^300 < 1"
    found = es.verify(long, timeout=300)
    page = Page(es.report(found))
    assert ",".join(f"1{i}" for i in range(2, 41)) in page.text
    assert str(10**300) in page.text
    assert "wbr" in page.tags
    assert max(map(len, es.latex(found[1]).splitlines())) < 300


def test_derivations_and_probes_are_reported():
    text = "derive total\ngiven n in 1..\ngiven P in dist(n)\nsimplify sum(P(t) for t in subsets(n, 1))\n"
    false = "claim small\ngiven n in 1..6\nshow n < 4"
    page = Page(es.report(text + false, timeout=300))
    assert [value for name, value in page.attributes if name == "id"] == ["total", "small"]
    assert r"P(t)=1$" in es.latex(es.derive(text, timeout=300))
    probe = es.probe(false, timeout=300)
    assert es.latex(probe.holds_when) in es.latex(probe)
    assert "x fails" in Page(es.report(probe)).text


def test_the_command_writes_either_format_whatever_the_verdicts(tmp_path):
    file = tmp_path / "paper.claims"
    file.write_text(CLAIMS.replace("expect refuted", ""), encoding="utf-16")
    command = ["report", str(file), "--method", "enumerate", "--timeout", "300"]
    for name, start in [("r.html", "<!DOCTYPE html>"), ("r.TEX", r"\documentclass")]:
        assert CliRunner().invoke(main, [*command, "-o", str(tmp_path / name)]).exit_code == 1
        assert (tmp_path / name).read_text().startswith(start)
    piped = CliRunner().invoke(main, [*command, "--claim", "sampled", "--size", "n=2", "--title", "Mine"])
    assert piped.exit_code == 0
    assert "<h1>Mine</h1>" in piped.stdout
    assert "sampled at n = 2 on" in piped.stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-o", "r.pdf"], "shows no format"),
        (["-o", "missing/r.html"], "folder that exists"),
        (["-o", ".", "--format", "html"], "folder that exists"),
        (["-o", "other.claims", "--format", "html"], "would replace"),
        (["-o", "./paper.txt", "--format", "html"], "would replace"),
        (["--size", "z=1"], "named z"),
    ],
)
def test_the_command_refuses_before_it_works(tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.txt").write_text(CLAIMS, encoding="utf-8")
    outcome = CliRunner().invoke(main, ["report", "paper.txt", *options])
    assert outcome.exit_code == 2
    assert words in outcome.stderr
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [CLAIMS]


def test_bad_calls(results):
    for source, options in [(results, {"grid": 2}), (3, {}), (["text"], {}), (CLAIMS, {"colour": 1})]:
        with pytest.raises(es.InputError):
            es.report(source, **options)
    with pytest.raises(es.InputError, match="html or latex"):
        es.report(results, format="pdf")


def test_a_report_of_values_and_figures(tmp_path):
    P = es.Dist(["1/3", "2/3"])
    parts = {"<b>Bias</b>": es.bias(P, {0}), "Table": es.bounds(P, {0}), "Law": [P, es.plot.bars(P, {0})]}
    page = es.report(parts)
    assert "<h1>Results</h1>" in page and "<h2>&lt;b&gt;Bias&lt;/b&gt;</h2>" in page
    assert "theorem_5_4" in page and "verdict</th>" not in page
    assert page.count('<img src="data:image/png;base64,') == 1
    tex = es.report(parts, tmp_path / "my 100%.tex")
    assert "{graphicx}" in tex and "{my-20100-25-figure-1.pdf}" in tex
    assert (tmp_path / "my-20100-25-figure-1.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(es.InputError, match="`output`"):
        es.report(parts, format="latex")
    mixed = es.report([P, es.Result("c", "unknown")])
    assert "1 unknown" in mixed and "<th>mass</th>" in mixed


def test_a_large_space_shows_its_heaviest_points():
    space = es.learners.functions(70)
    P = es.Dist({space[i]: i for i in range(1, 41)}, space, normalize=True)
    for shown in (P, es.Ensemble([P])):
        page = es.report(shown)
        assert f"{40:070b}" in page and f"{1:070b}" not in page
        assert f"Of {2**70} points, all but 40 have mass 0" in page
    target = es.learners.within((0,) * 70, 70, 20)
    assert len(es.plot.bars(P, target).axes[0].containers[0]) == 32
    assert "a target of" in es.plot.tradeoff(space, target, {"P": P}).axes[0].get_title("left")
