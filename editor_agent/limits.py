"""Every limit that a user can meet. Lengths of text are in characters."""

# What is asked for
MAX_TOPIC = 500
MAX_BRIEF = 4_000
MAX_STYLE = 12_000
MAX_OUTLINE = 12_000
MAX_HEADINGS = 30  # of an outline
MAX_OWN_LINKS = 20
ARTICLE_LENGTHS = range(100, 10_001)
MAX_SLUG_BYTES = 200
MAX_REQUEST = 4_000  # for a revision
MAX_EDIT = 50_000  # of one part, at the desk
MAX_RULE = 300  # of the house style
MAX_RULES = 50

# A list of topics
MAX_LIST_BYTES = 5_000_000
MAX_LIST_UNPACKED = 20_000_000
MAX_ROWS = 10_000
MAX_ITEMS_TO_PICK = 300  # the first so many of a list are chosen from
MAX_FEEDS = 100
MAX_STORIES = 30  # of a round-up
MAX_COLUMNS = 200  # of a table in a source, too

# The user's blog. A sitemap or a feed may be as large as a page.
MAX_POSTS = 10_000
MAX_SITEMAPS = 50
BLOG_SECONDS = 120  # to read its new posts, in one run
MAX_IDEAS = 50
MAX_OLD_POSTS = 1_000  # that are checked at once

# Documents and pages
MAX_FILE_BYTES = 50_000_000
MAX_XML_BYTES = 60_000_000  # inside an Office file
MAX_PAGE_BYTES = 10_000_000
MAX_PAGE_CHARACTERS = 200_000  # that are read of a page which a search gave
MAX_REDIRECTS = 5
PAGE_SECONDS = 12.0
READING_SECONDS = 5.0  # to find a page's text, and as many again for each 4 MB
SEARCH_SECONDS = 20
MCP_SECONDS = 60

# Spreadsheets
MAX_WORKBOOK_BYTES = 400_000_000  # unpacked
MAX_CELLS = 6_000_000  # in one file
LONG_TABLE = 100  # rows; a longer table is read only by queries, unless it holds prose
MAX_TEXT_ROWS = 2_000  # of a sheet, that are read as text
QUERY_ROWS = 60
QUERY_SECONDS = 10
QUERY_BYTES = 200_000_000  # of memory

# A draft that is checked
MAX_DRAFT_BYTES = 20_000_000
MAX_DRAFT_LENGTH = 20_000  # words, or characters
MAX_LINKS = 50
MAX_SEARCHES = 40

# An article's ceiling in one run, for each 1,500 words or fewer: several times what it needs. Cached tokens are free.
MAX_CALLS = 150
MAX_TOKENS = 300_000

# When to give up
MAX_RETRY_AFTER = 120  # seconds
INTERRUPT_SECONDS = 60  # for the calls that are out at Ctrl-C; a writer takes twenty or more
FAILURES_TO_PARK = 3
OUTAGES_TO_STOP = 8  # articles in a row
