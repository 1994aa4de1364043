from memory.skills.clusters import advice
from monitor.ingest.handlers import Handler

HANDLERS = [Handler(lambda update: bool(advice.stuck_on(update)), advice.session_advise)]
