import random

import cn2an
import pytest

from editor_agent.checks.questions import questions

FOUND = [
    ("It has 12,000 staff.", "twelve thousand people work there"),
    ("It has twelve thousand staff.", "员工1.2万人"),
    ("员工有一万二千人。", "a staff of 12,000"),
    ("It cost $2.2 billion.", "耗资22亿美元"),
    ("耗資22億美元。", "It cost $2.2bn."),
    ("It cost two point five million.", "2,500,000 in all"),
    ("Sales rose 30%.", "销量增长了百分之三十"),
    ("销量增长三成。", "Sales rose by thirty per cent."),
    ("It opened on 28 May.", "5月28日开业"),
    ("二〇二五年五月二十八日开业。", "It opened on May 28, 2025."),
    ("It opened on May 28, 2025.", "Published 2025-05-28"),
    ("It opened on 28 May 2025.", "In 2025 the plan changed. It opened May 28."),
    ("It ran on 30 May.", "from 28–30 May"),
    ("More than 12,000 came.", "12,700 came"),
    ("观众3万多人。", "观众36,200人"),
    ("About 30 came.", "27 came"),
    ("Between 20% and 30% agree.", "20-30 percent agree"),
    ("It had 2 million users.", "from 2 to 3 million users"),
    ("He served from 1990 to 1995.", "(1990–95)"),
    ("It grew in the 1990s.", "20世纪90年代开始增长"),
    ("观众35,000人。", "观众3万5千人"),
    ("Use Python 3.11.7.", "Python 3.11.7 is required"),
    ("It has seven layers.", "a seven-layer protocol"),
    ("2025年1-5月销量增长。", "2025年1月至5月销量增长"),
    ("It is worth $1.2 trillion.", "worth $1.2T"),
    ("荷方在同月二十一日屈服。", "十二月二十一日，荷方屈服"),
    ("It closed on the 30th.", "It ran from 28–30 May."),
    ("Sie hat 1.200 Mitarbeiter.", "It has 1,200 staff."),
    ("Tiene 3,5 millones de usuarios.", "3.5 million users"),
    ("It has 450 staff.", "450³ staff"),
]
NO_FIGURE = [
    "3. Open the lid.",
    "Step 1: Install it",
    "One of the two is the first to go.",
    "这十分重要，万一失败，一些四川企业千万不要慌。",
    "这一成绩来之不易，周五人流最大。",
    "April said that May Chen may march.",
    "Tens of thousands came.",
    "COVID-19 made the G7 turn on 2FA for B2B sales of CO2, 24/7, through a third party.",
]
# The rules cannot find these, and the evidence is what the judge quotes.
ANSWERED = [
    ("It has 12,000 staff.", "12,034 staff"),
    ("It cost 2.2 billion.", "2,213,000,000"),
    ("36% agree.", "35.6% agree"),
    ("约2000人参加。", "2034人参加"),
    ("It opens at 3 p.m.", "opens at 15:00"),
    ("Sales were $47 million.", "| Year | Sales ($ million) |\n| 2019 | 47 |"),
    ("Der Umsatz lag bei 47 Millionen.", "| Jahr | Umsatz (Mio.) |\n| 2019 | 47 |"),
    ("Costs were 8%.", "| Cost (%) | 8 |"),
    ("It closed in 2018.", "Gazette ; 2019-06-01 ;\nIt closed last year."),
    ("It closed in 2014.", "Gazette ; 2019-06-01 ;\nIt closed five years ago."),
    ("It closed on 31 May.", "Gazette ; 2019-06-01 ;\nIt closed on Friday."),
    ("The four owners met.", "Its owners, Ann, Bo, Cy and Di, met."),
    ("It opened on 7 October.", "Se abrió el 7 de octubre."),
    ("It has 300 shops.", "Sie hat dreihundert Läden."),
    ("40% said no.", "Two in five said no."),
    ("Two in five said no.", "40% said no."),
    ("Known since the 20th century.", "first described in 1961"),
]
DIFFERENT = [
    ("Sales rose 25%.", "Sales rose 8% in the third quarter."),
    ("Prices rose 40%.", "The percentage fell; 40 homes were sold."),
    ("About 2,000 people came.", "In 2025, 300 people came."),
    ("耗资50亿美元。", "耗资50亿元"),
    ("It cost $5 billion.", "It cost €5 billion."),
    ("It cost $5 billion.", "It cost ¥5 billion."),
    ("Take 5 mg a day.", "Take 5 g a day."),
    ("More than 300 came.", "Fewer than 300 came."),
    ("Deaths: 45. Injuries: 7", "Injuries: 7"),
    ("It has 1 million users.", "millions of users"),
    ("It has 21,000 staff.", "12,000 staff"),
    ("It has five offices.", "It has four offices, in Leeds, York, Hull and Bath."),
    ("It has 9 offices.", "It has offices in Leeds and York."),
    ("它有五家分店。", "它有四家分店。"),
    ("It cost 2.2 million.", "2.2 billion"),
    ("耗资2.2亿。", "2.2 billion"),
    ("Sales rose 30%.", "30 shops opened"),
    ("It opened on 28 June.", "It opened on 28 May and closed on 3 June."),
    ("It opened in March.", "Gazette ; 2019-04-01 ;\nIt opened in April last year."),
    ("It opened in 2010.", "It opened in 2012."),
    ("It closed in 2009.", "Gazette ; 2019-06-01 ;\nIt closed last year."),
    ("It closed in 2018.", "Gazette ; 2019-06-01 ;\nIt closed."),
    ("They were 30.", "31 came"),
    ("It cost 0.60亿.", "0.64亿"),
    ("More than 13,000 came.", "12,700 came"),
    ("Nearly 12,000 came.", "13,700 came"),
    ("Known since the 19th century.", "first described in 1961"),
    ("Use Python 3.11.7.", "Python 3.11.4"),
    ("It has 0 faults.", "It has some faults."),
    ("It held 10⁹ cells.", "It held 10⁶ cells."),
    ("It held 106 cells.", "It held 10⁶ cells."),
    ("She said: “We will … pay.”", '"We will not pay," she said.'),
]


def unanswered(claim, evidence, quoted=None, **calculations):
    """What is left open when the judge quotes the evidence's last line, or all of a table."""
    quoted = quoted or [evidence if evidence[0] == "|" else evidence.rpartition("\n")[2]]
    return [
        each.words for each in questions(claim, [evidence], calculations) if not each.is_answered_by(quoted, [evidence])
    ]


@pytest.mark.parametrize(("claim", "evidence"), FOUND)
def test_a_figure_is_found_in_any_spelling_of_its_value(claim, evidence):
    assert questions(claim, [evidence]) == []


@pytest.mark.parametrize("claim", NO_FIGURE)
def test_names_numbering_and_grammar_are_no_figures(claim):
    assert questions(claim, []) == []


@pytest.mark.parametrize(("claim", "evidence"), ANSWERED)
def test_what_the_rules_cannot_find_passes_only_on_words_that_are_really_there(claim, evidence):
    assert unanswered(claim, evidence) == []
    assert unanswered(claim, evidence, quoted=[claim])
    assert not all(question.is_answered_by([], [evidence]) for question in questions(claim, [evidence]))


@pytest.mark.parametrize(("claim", "evidence"), DIFFERENT)
def test_a_figure_that_plainly_differs_fails_whatever_is_quoted(claim, evidence):
    assert unanswered(claim, evidence)


def test_a_translated_quotation_needs_its_original():
    claim, evidence = "李说：“我们已经没有任何空位了。”", '"We are quite full up," Lee said on the quay.'
    assert unanswered(claim, evidence, ["We are quite full up"]) == []
    assert unanswered(claim, evidence, ["We have no room"])


def test_a_calculation_counts_only_when_its_figures_are_in_the_evidence_and_at_its_own_size():
    growth = {"(150 - 120) / 120 * 100": "25"}
    assert unanswered("It grew 25%.", "from 120 to 150", **growth) == []
    assert unanswered("It grew 25%.", "from 120 to 150", **{"(150 - 120) / 120": "0.25"}) == []
    assert unanswered("It grew 2500%.", "from 120 to 150", **growth)
    assert unanswered("It grew 25%.", "from 120 to 130", **growth)
    assert unanswered("It has 77 shops.", "from 120 to 135", **{"77": "77", "2 * 1": "2"}) == ["77"]


def test_every_spelling_of_a_random_number_matches_it_and_not_its_neighbour():
    dice = random.Random(0)
    for _ in range(200):
        number = dice.randrange(2101, 10 ** dice.randrange(4, 10)) | 1
        spellings = [
            f"{number}",
            f"{number:,}",
            f"{number:,}".replace(",", "."),
            cn2an.an2cn(number),
            str(number).translate({48 + d: 0xFF10 + d for d in range(10)}),
        ]
        claim, evidence = (f"共有{spelling}人。" for spelling in dice.sample(spellings, 2))
        assert questions(claim, [evidence]) == [], (claim, evidence)
        assert unanswered(claim, f"共有{number + 2}人。"), claim


def test_any_text_supports_its_own_figures_and_none_upsets_the_rules():
    dice = random.Random(0)
    parts = "1|20|1990|3.5|0|,|.|-|/|:|%| | |万|亿|十|三|年|月|日|May|s|th| million|about |百分之|点|one| to |½|k|³|$|×"
    texts = ["x " + "".join(dice.choices(parts.split("|"), k=5)) for _ in range(1500)]
    assert [text for text in texts if questions(text, [text])] == []
    assert any(list(map(unanswered, texts[:200], texts[200:])))


@pytest.mark.parametrize("day", ["25 August {}", "August 25th, {}", "{}年8月25日", "{}-08-25"])
def test_a_day_takes_no_year_from_another_date(day):
    evidence = ["It crossed on 25 August 2012. That was announced in September 2013."]
    assert questions(f"It crossed: {day.format(2012)}.", evidence) == []
    assert [each.words for each in questions(f"It crossed: {day.format(2013)}.", evidence)] == ["2013"]
