"""Many machines on one PostgreSQL. Nothing here is imported unless EDITOR_DATABASE_URL or a command asks for it."""

from editor_agent.errors import require_extra

require_extra("cluster", "PostgreSQL", ["procrastinate", "psycopg", "psycopg_pool"])
