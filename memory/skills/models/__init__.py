from memory.skills.models.artifacts import Artifact
from memory.skills.models.failures import Failure, Occurrence, Scan
from memory.skills.models.library import Consolidation, Outcome, Proof, Run, Skill, Trace
