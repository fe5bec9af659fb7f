"""The controls of a lesson."""

from mlosr.workbench.settings.kinds import Parameter

TABLE: tuple[Parameter, ...] = ()
