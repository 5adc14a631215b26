"""The fact check turns a text and its evidence into verdicts and mends. It knows no job, graph or folder."""

from editor_agent.factcheck.claims import Check, check_claims
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.text import Text
from editor_agent.factcheck.verdicts import check, objections_to, settle

__all__ = ["Check", "Evidence", "Text", "check", "check_claims", "objections_to", "settle"]
