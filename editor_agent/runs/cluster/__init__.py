"""Many machines on one PostgreSQL. Nothing here is imported unless EDITOR_DATABASE_URL or a command asks for it."""

from editor_agent.errors import require_cluster_extra

require_cluster_extra()
