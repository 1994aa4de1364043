from django.db import models

from monitor.models.sessions import Session


class Spend(models.Model):
    """What one session used of one model on one branch and day (UTC)."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="spends", db_index=False)
    model = models.CharField(max_length=200, blank=True)
    branch = models.CharField(max_length=200, blank=True)
    day = models.DateField(db_index=True)
    input = models.BigIntegerField(default=0)
    output = models.BigIntegerField(default=0)
    cache_read = models.BigIntegerField(default=0)
    cache_write = models.BigIntegerField(default=0)
    cost = models.FloatField(null=True)  # In US dollars; null for a model with no known price.
    # Parts of the cost, which may overlap: replies to a very large context, and writing the cache
    # again after it expired while the session was idle.
    large_context_cost = models.FloatField(default=0)
    expired_cache_cost = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "model", "branch", "day"], name="spend_unique"
            )
        ]

    def __str__(self) -> str:
        return f"{self.model} on {self.day}"
