from memory.lens.models.activity import Cycle, Showing, Sighting
from memory.lens.models.entries import Change, Entry, EntryAction, Outcome
from memory.lens.models.settings import Settings
