"""The report in a real browser."""

from itertools import combinations

from made import chat, crowd, fact, quote

from personagraph import Extractor, Facts, Report

PHONE = {"width": 360, "height": 740}
TALK = chat(
    ("Tom", "Morning."),
    ("Tom", "What do you do?"),
    ("Ana", "😀😀 Well. Nurse. Since May."),
    ("Ana", "Tom is my boss."),
    ("Ana", "I used to live in Málaga."),
    ("Priya", "Love you, darling."),
    ("Ana", "My sister is 30."),
)
FACTS = Facts(
    [
        fact("Ana", "live_in_citystatecountry", "Málaga", quote(TALK, 4), past=True, score=0.7),
        fact("Ana", "has_profession", "Nurse", quote(TALK, 1), quote(TALK, 2, "Nurse."), score=0.97),
        fact("Ana", "boss", "Tom", quote(TALK, 3)),
        fact("Priya", "spouse", "Tom", quote(TALK, 5, "darling"), inferred=True, score=0.6),
        fact("Ana's sister", "has_age", "30", quote(TALK, 6), score=0.8),
    ],
    conversation=TALK,
)
PAGE = Report(FACTS).html


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def card(page, name):
    return texts(page.get_by_role("article", name=name, exact=True), "h4, .words")


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def test_cards_give_facts_in_plain_words_by_group(show):
    page = show(PAGE)
    assert texts(page, "#summary") == ["5 facts about 4 people"]
    assert card(page, "Ana") == [
        "Home",
        "lives in Málaga past",
        "Work",
        "works as Nurse",
        "Relations",
        "reports to Tom",
    ]
    assert card(page, "Tom") == ["Relations", "is the boss of Ana", "is married to Priya inferred"]


def test_a_fact_shows_its_evidence_among_the_turns_around_it(show):
    page = show(PAGE)
    page.get_by_role("button", name="works as Nurse").click()
    assert texts(page, "#claim") == ["Ana works as Nurse"]
    assert texts(page, "mark") == ["What do you do?", "Nurse."]
    assert texts(page, ".message p") == [turn.text for turn in TALK.turns[:6]]
    page.get_by_role("button", name="Later messages").click()
    assert texts(page, ".message p") == [turn.text for turn in TALK.turns]


def test_the_graph_tells_stated_from_inferred_and_its_lines_show_evidence(show):
    page = show(PAGE)
    dashes = page.locator(".link").evaluate_all(
        "links => links.map(link => [link.ariaLabel, getComputedStyle(link.querySelector('.line')).strokeDasharray])"
    )
    assert {label: pattern != "none" for label, pattern in dashes} == {
        "Ana reports to Tom": False,
        "Priya is married to Tom, inferred": True,
        "Ana's sister is the sister of Ana": False,
    }
    assert texts(page, ".legend li") == ["stated", "inferred"]
    page.locator(".link.inferred text").click()
    assert texts(page, "mark") == ["darling"]
    assert "No one says this outright" in texts(page, "#standing")[0]


def test_search_and_the_slider_narrow_cards_and_graph(show):
    page = show(PAGE)
    page.get_by_role("searchbox").fill("ana MALAGA")
    assert (texts(page, ".words"), texts(page, ".link")) == (["lives in Málaga past"], [])
    page.get_by_role("searchbox").fill("plumber")
    assert texts(page, "main") == ["No fact matches."]
    page.get_by_role("searchbox").fill("")
    page.get_by_role("slider").fill("90")
    assert texts(page, ".words") == ["works as Nurse", "reports to Tom", "is the boss of Ana"]
    assert (texts(page, ".link"), texts(page, "#summary")) == (["reports to"], ["2 of 5 facts about 2 people"])


def test_the_keyboard_reaches_everything(show):
    page = show(PAGE)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return focused(page)

    assert press("Tab", "Tab", "Tab", "Tab", "ArrowRight") == "Priya is married to Tom, inferred"
    assert (press("Enter"), texts(page, "mark")) == ("Messages", ["darling"])
    assert press("Escape") == "Priya is married to Tom, inferred"
    assert press("ArrowRight", "ArrowRight", "Enter", "Tab", "Tab").startswith("works as Nurse")
    assert (press("Space"), texts(page, "#claim")) == ("Messages", ["Ana works as Nurse"])
    assert press("Escape").startswith("works as Nurse")


def test_markup_in_any_text_is_only_text(show):
    nasty = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!--<script> {{ 7 }} &amp; \"'\u2028"
    talk = chat((nasty, f"{nasty} hello"), id=nasty)
    facts = [fact(nasty, "friend", "__proto__", quote(talk, 0, nasty)), fact(nasty, "own", nasty, quote(talk, 0))]
    results = [(talk, Facts(facts, conversation=talk)), (TALK, FACTS)]
    page = show(Report(results, title=f"</title>{nasty}").html)
    page.locator(".fact").first.click()
    for selector in (".who h3", "section h2", "option:nth-child(2)", ".speaker", "mark"):
        assert texts(page, selector)[0] == nasty
    assert (texts(page, "h1"), texts(page, ".words")[1]) == ([f"</title>{nasty}"], f"owns {nasty}")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_policy_stops_a_script_that_is_not_ours(tab, tmp_path):
    file = tmp_path / "edited.html"
    file.write_text(PAGE.replace("<main>", "<script>document.title = 'ran'</script><main>"), "utf-8")
    tab.goto(file.as_uri())
    assert tab.title() == "People"


def test_a_phone_in_the_dark_gets_a_sheet_and_no_sideways_scroll(show):
    long = fact("Wolfeschlegelsteinhausen" * 4, "friend", "Ana", quote(TALK, 0))
    page = show(Report(Facts([*FACTS, long], conversation=TALK)).html, PHONE, "dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 20, 24)"
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="works as Nurse").click()
    box = page.locator("dialog:modal mark").first.bounding_box()
    assert 0 < box["y"] < PHONE["height"] - box["height"]
    page.get_by_role("button", name="Close").click()
    assert not page.locator("dialog").is_visible()


def test_200_interviews_have_200_participants(show):
    talks = [chat(("Participant", f"I am {age}."), id="interview") for age in range(200)]
    results = [(talk, [fact("Participant", "has_age", str(age), quote(talk, 0))]) for age, talk in enumerate(talks)]
    page = show(Report(results).html)
    assert texts(page, "#summary") == ["200 facts about 200 people in 200 conversations"]
    page.locator(".more.wide").click()
    assert texts(page, ".words") == [f"is aged {age}" for age in range(120)]
    page.locator("select").select_option(label="interview (200)")
    assert texts(page, ".words") == ["is aged 199"]


def test_50_people_and_20000_turns(show):
    facts = crowd()
    report = Report(facts)
    assert (report.holdings, len(report.html) < 1_500_000) == ("words from 5,000 of 20,000 messages", True)
    page = show(report.html)
    boxes = page.locator(".node").evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().toJSON())")
    assert (len(boxes), page.locator(".card").count()) == (50, 50)
    for a, b in combinations(boxes, 2):
        assert a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] < b["top"] or b["bottom"] < a["top"]
    first = page.locator(".card").first
    promised = int(texts(first, ".more")[0].split()[2])
    first.locator(".more").click()
    assert first.locator(".fact").count() == promised
    page.locator("#query").fill("19990")
    page.locator(".fact").click()
    assert texts(page, "mark") == [facts[-1].evidence[0].text]
    assert len(texts(page, ".message")) == 5


def test_own_relations_show_in_their_own_words(show):
    relations = {
        "shoe_size": {"description": "their shoe size", "phrase": "wears size", "groups": "clothing_sizes"},
        "coach": {"description": "who coaches them", "phrase": "trains with", "object": "person"},
        "star_sign": "their star sign",
    }
    claims = [("shoe_size", "9"), ("coach", "Tom"), ("star_sign", "Leo")]
    facts = Facts([fact("Ana", *claim) for claim in claims], Extractor(relations=relations).relations)
    page = show(Report(facts).html)
    assert card(page, "Ana")[1:] == [
        "trains with Tom",
        "Clothing sizes",
        "wears size 9",
        "Other",
        "has the star sign Leo",
    ]
    assert (card(page, "Tom"), texts(page, ".link")) == (["Relations", "Ana trains with Tom"], ["trains with"])


def test_a_page_without_facts_says_so(show):
    assert texts(show(Report([]).html), "main") == ["No facts were found."]


def test_a_notebook_shows_the_table_and_the_report(show):
    marked_up = Facts([*FACTS, fact("<b>Zed", "own", "<img src=x>", quote(TALK, 0))])
    page = show(f"<meta charset=utf-8>{marked_up._repr_html_()}{Report(FACTS)._repr_html_()}")
    rows = [" ".join(row.split()) for row in texts(page, "tbody tr")]
    assert rows[:2] == ["<b>Zed owns <img src=x> 0.90 “Morning.”", "Ana works as Nurse 0.97 “What do you do?” “Nurse.”"]
    assert rows[-1] == "Priya is married to Tom (inferred) 0.60 “darling”"
    frame = page.frame_locator("iframe")
    frame.locator(".fact", has_text="Nurse").click()
    assert texts(frame, "mark") == ["What do you do?", "Nurse."]
