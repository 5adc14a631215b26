import random

import cn2an
import pytest

from editor_agent import check_claim
from editor_agent.factcheck.figures import figures_in, unfound

FOUND = [
    ("It has 12,000 staff.", "twelve thousand people work there"),
    ("It has twelve thousand staff.", "员工1.2万人"),
    ("员工有一万二千人。", "a staff of 12,000"),
    ("It cost $2.2 billion.", "耗资22亿美元"),
    ("耗資22億美元。", "It cost $2.2bn."),
    ("It cost two point five million.", "2,500,000 in all"),
    ("Sales rose 30%.", "销量增长了百分之三十"),
    ("It opened on 28 May.", "5月28日开业"),
    ("二〇二五年五月二十八日开业。", "It opened on May 28, 2025."),
    ("It opened on May 28, 2025.", "Published 2025-05-28"),
    ("It opened on 28 May 2025.", "In 2025 the plan changed. It opened May 28."),
    ("It ran on 30 May.", "from 28–30 May"),
    ("Between 20% and 30% agree.", "20-30 percent agree"),
    ("It had 2 million users.", "from 2 to 3 million users"),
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
    ("It has 12,000 staff.", "12,034 staff"),
    ("It cost 2.2 billion.", "2,213,000,000"),
    ("36% agree.", "35.6% agree"),
    ("It held 3 million cells.", "3 × 10⁶ cells"),
    ("它有4家分店。", "它有四家分店。"),
    ("Two-thirds of it burned.", "two-thirds burned, and 5 of 9 sheds"),
    ("跌至56.6铢。", "跌至５６·６０铢"),
    ("No fewer than 80 came.", "at least 80 came"),
    ("Costs were 8%.", "| Cost (%) | 8 |"),
]
NO_FIGURE = [
    "3. Open the lid.",
    "Step 1: Install it",
    "One of the two is the first to go.",
    "这十分重要，万一失败，一些四川企业千万不要慌。",
    "这一成绩来之不易，周五人流最大。",
    "April said that May Chen may march.",
    "Tens of thousands came.",
    "COVID-19 made the G7 turn to B2B sales of CO2, through a third party.",
]
DIFFERENT = [
    ("Sales rose 25%.", "Sales rose 8% in the third quarter."),
    ("About 2,000 people came.", "In 2025, 300 people came."),
    ("It cost $5 billion.", "It cost €5 billion."),
    ("It cost $5 billion.", "It cost ¥5 billion."),
    ("Deaths: 45. Injuries: 7", "Injuries: 7"),
    ("It has 1 million users.", "millions of users"),
    ("It has 21,000 staff.", "12,000 staff"),
    ("It has five offices.", "It has four offices, in Leeds, York, Hull and Bath."),
    ("It has 9 offices.", "It has offices in Leeds and York."),
    ("它有五家分店。", "它有四家分店。"),
    ("It cost 2.2 million.", "2.2 billion"),
    ("耗资2.2亿。", "2.2 billion"),
    ("百度有100家门店。", "百度有45家门店。"),
    ("三星有3家门店。", "三星有45家门店。"),
    ("It runs 30 shops.", "31 shops on behalf of traders"),
    ("It has 7 wards.", "6,876 voters"),
    ("It takes the A14.", "It takes the A13."),
    ("It is the third largest.", "It is the fourth largest."),
    ("It opened on 28 June.", "It opened on 28 May and closed on 3 June."),
    ("It opened in March 2018.", "It opened in April 2018, on 3 floors."),
    ("It opened in 2010.", "It opened in 2012."),
    ("It closed in 2009.", "Gazette ; 2019-06-01 ;\nIt closed last year."),
    ("It closed in 2018.", "Gazette ; 2019-06-01 ;\nIt closed."),
    ("They were 30.", "31 came"),
    ("It cost 0.60亿.", "0.64亿"),
    ("Nearly 12,000 came.", "13,700 came"),
    ("Known since the 19th century.", "first described in 1961"),
    ("Use Python 3.11.7.", "Python 3.11.4"),
    ("It has 0 faults.", "It has some faults."),
    ("It held 10⁹ cells.", "It held 10⁶ cells."),
    ("It held 106 cells.", "It held 10⁶ cells."),
]


def missing(claim, *evidence):
    """What fails the claim when there is no judge."""
    return [figure.written for figure in unfound(claim, evidence) if not figure.is_loose]


@pytest.mark.parametrize(("claim", "evidence"), FOUND)
def test_a_figure_is_found_in_any_spelling_of_its_value(claim, evidence):
    assert missing(claim, evidence) == []


@pytest.mark.parametrize("claim", NO_FIGURE)
def test_names_numbering_and_grammar_are_no_figures(claim):
    assert missing(claim) == []


@pytest.mark.parametrize(("claim", "evidence"), DIFFERENT)
def test_with_no_judge_a_figure_that_differs_fails(claim, evidence):
    assert "does not give" in check_claim(claim, evidence).reason


def test_a_plural_scale_has_no_value():
    assert figures_in("It killed hundreds, and hurt tens of thousands.") == []


def test_a_figure_s_place_is_its_place_in_the_text_as_it_was_written():
    text = "2025-05-28，虧損１．２萬元，約佔三成；twenty-one staff"
    assert [figure.written for figure in figures_in(text)] == ["2025", "05", "28", "１．２萬", "三", "twenty-one"]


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
        assert missing(claim, evidence) == [], (claim, evidence)
        assert missing(claim, f"共有{number + 2}人。"), claim


def test_any_text_supports_its_own_figures_and_none_upsets_the_rules():
    dice = random.Random(0)
    parts = "1|20|1990|3.5|0|,|.|-|/|:|%| | |万|亿|十|三|年|月|日|May|s|th| million|about |百分之|点|one| to |½|k|³|$|×"
    texts = ["x " + "".join(dice.choices(parts.split("|"), k=5)) for _ in range(1500)]
    assert [text for text in texts if unfound(text, [text])] == []
    assert any(list(map(missing, texts[:200], texts[200:])))


@pytest.mark.parametrize("day", ["25 August {}", "August 25th, {}", "{}年8月25日", "{}-08-25"])
def test_a_day_takes_no_year_from_another_date(day):
    evidence = ["It crossed on 25 August 2012. That was announced in September 2013."]
    assert missing(f"It crossed: {day.format(2012)}.", *evidence) == []
    assert missing(f"It crossed: {day.format(2013)}.", *evidence) == ["2013"]
