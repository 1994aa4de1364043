from memory.facts.tools import original, own
from monitor.api.tools import Toolbox

toolbox = Toolbox([*own.toolbox.tools, *original.toolbox.tools])
