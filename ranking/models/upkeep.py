"""Nightly upkeep: its setting and its reports."""

from django.db import models

from memories.models import Memory


class UpkeepSetting(models.Model):
    """An organization without a row has the defaults."""

    organization = models.OneToOneField("orgs.Organization", models.CASCADE, primary_key=True, related_name="+")
    archiving = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"upkeep setting of organization {self.organization_id}"


class UpkeepRun(models.Model):
    """One workspace's upkeep on one UTC day: its report, and its cursor, so that any worker can resume it."""

    class Step(models.TextChoices):
        """In the order in which they are taken."""

        MEASURING = "measuring"
        HOMEOSTASIS = "homeostasis"
        # Before the proposals, or they could include notes that are archived the same night.
        ARCHIVING = "archiving"
        CONSOLIDATION = "consolidation"
        DIGESTS = "digests"
        DONE = "done"

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    step = models.CharField(max_length=20, choices=Step, default=Step.MEASURING)
    cursor = models.TextField(blank=True, help_text="Where the step goes on from.")

    memories = models.PositiveIntegerField(default=0, help_text="How many were current.")
    mean_strength = models.FloatField(null=True, blank=True, help_text="Empty unless the model was `forgetting`.")
    scale = models.FloatField(default=1)
    boosted = models.PositiveIntegerField(default=0)
    merges = models.PositiveIntegerField(default=0)
    digests = models.PositiveIntegerField(default=0)
    archiving = models.BooleanField(default=False, help_text="Whether archiving was on.")
    archived = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(name="upkeep_once_a_day", fields=["workspace", "day"])]

    def __str__(self) -> str:
        return f"upkeep of workspace {self.workspace_id} on {self.day}"

    @property
    def done(self) -> bool:
        return self.step == self.Step.DONE

    @property
    def proposing_session(self) -> str:
        return f"upkeep-{self.day}"

    @property
    def archiving_session(self) -> str:
        """Separate from the proposals' session, so that it can be undone alone."""
        return f"upkeep-{self.day}-archiving"

    def advance(self, cursor: str | None = None) -> None:
        """Moves to the cursor within this step, or without one to the next step."""
        steps = self.Step.values
        self.step, self.cursor = (self.step, cursor) if cursor else (steps[steps.index(self.step) + 1], "")


class UpkeepAct(models.Model):
    """A memory that a run proposed or archived."""

    class Kind(models.TextChoices):
        MERGE = "merge", "Merge"
        DIGEST = "digest", "Digest"
        UNUSED = "unused", "Unused for 180 days"
        STALE = "stale", "Agent’s note, stale for 14 days"

    ARCHIVINGS = (Kind.UNUSED, Kind.STALE)

    run = models.ForeignKey(UpkeepRun, models.CASCADE, related_name="acts", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)

    class Meta:
        indexes = [models.Index(name="upkeep_act_in_order", fields=["run", "id"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.memory_id}"
