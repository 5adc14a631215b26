# These reach the program through the environment exactly as they were typed. Make expands nothing in them.
override TOPIC := $(value TOPIC)
override TOPICS := $(value TOPICS)
override SOURCES := $(value SOURCES)
override DATA := $(value DATA)
override ARGS := $(value ARGS)
export TOPIC TOPICS SOURCES DATA
MAKEOVERRIDES =

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e
# The tests start many processes, and without bytecode each would compile the package again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3

# The program asks for an extra by its status: 3 for the embedded model, once it has sources and no key, and 4 for Claude.
with_extras = may="local anthropic"; while :; do EDITOR_MAKE_INSTALLS="$$may" $(1); status=$$?; \
	case $$status in 3) extra=local;; 4) extra=anthropic;; *) exit $$status;; esac; \
	may=$$(echo "$$may" | sed "s/$$extra//"); \
	echo "Installing the $$extra packages, once" >&2; $(INSTALL) ".[$$extra]" || exit; done
sources = $${SOURCES:+--sources="$$SOURCES"}

.PHONY: help article batch graph desk test soak lint bench eval
.DELETE_ON_ERROR:

help: ## list these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-8s %s\n", $$1, $$2 }' Makefile

article: .venv/.base ## TOPIC="…" [SOURCES=dir] [ARGS="…"]: write one article
	@[ -n "$$TOPIC" ] || { echo 'Give a topic: make article TOPIC="…"' >&2; exit 2; }
	@$(call with_extras,$(BIN)/editor-agent write $(sources) $(ARGS) -- "$$TOPIC")

batch: .venv/.base ## TOPICS=file [SOURCES=dir] [ARGS="…"]: write a list of topics
	@[ -n "$$TOPICS" ] || { echo 'Give a list: make batch TOPICS=examples/topics.csv' >&2; exit 2; }
	@$(call with_extras,$(BIN)/editor-agent batch $(sources) $(ARGS) -- "$$TOPICS")

graph: .venv/.base ## draw the graph into docs/graph.mmd and docs/graph.png
	@$(BIN)/editor-agent graph --out docs/graph.png $(ARGS)

desk: .venv/.desk ## open the review desk
	@$(call with_extras,$(BIN)/editor-agent serve $(ARGS))

test: .venv/.dev ## run the tests; those that lack a server, a browser or data are skipped, and named
	$(PYTEST) -m "not soak" --dist worksteal $(ARGS)

soak: .venv/.dev ## run the long trials: kills, faults, rate limits, a full disk and the cluster
	$(PYTEST) -m soak --dist loadgroup $(ARGS)

lint: .venv/.dev .venv/.local ## run ruff, mypy and the import check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.dev ## time whole processes against the simulator
	@$(BIN)/python -m benchmarks.speed $(ARGS)

eval: .venv/.base ## DATA=dir: measure the checks, page reading and coverage
	@$(BIN)/python -m benchmarks.quality "$$DATA" $(ARGS)

.venv/.base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "editor-agent needs Python 3.11 or later")'
	@echo "Setting up .venv, once" >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) .
	@touch $@

.venv/.local .venv/.desk: .venv/.%: .venv/.base
	@echo "Installing the $* packages, once" >&2
	@$(INSTALL) '.[$*]'
	@touch $@

.venv/.dev: .venv/.base
	@$(INSTALL) '.[dev,desk,cluster,mcp,anthropic,pdf]'
	@touch $@
