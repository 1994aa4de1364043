from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from monitor.accounts.access import token_admit
from monitor.models import Token, TokenRole


class TokenRequest(HttpRequest):
    auth: Token


class BearerToken(HttpBearer):
    def __init__(self, *roles: TokenRole) -> None:
        super().__init__()
        self.roles = roles

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = token_admit(token)
        if found and found.role not in self.roles:
            needed = " or ".join(self.roles)
            raise HttpError(403, f"This needs a token with the role {needed}, not {found.role}.")
        return found


AGENTS = BearerToken(TokenRole.AGENT, TokenRole.OPERATOR)
READERS = BearerToken(TokenRole.VIEWER, TokenRole.OPERATOR)
OPERATORS = BearerToken(TokenRole.OPERATOR)
ANY_TOKEN = BearerToken(*TokenRole)
