from memory.facts.models.facts import SECTIONS, Cause, Exposure, Fact
from memory.facts.models.history import Change, FactAction, RetractionRequest, Tally
from memory.facts.models.instructions import InstructionFile, StaleLine
from memory.facts.models.verification import Checkout, CheckoutVerdict, FactSettings
