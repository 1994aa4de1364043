from importlib import import_module

from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "memory.skills"

    def ready(self) -> None:
        import_module(f"{self.name}.retention")
