"""How objects show in Jupyter."""

from importlib import import_module


class Displayed:
    """Gives a model, result or report a rich form in notebooks."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        # Found at call time: the drawing code lies above every class that inherits this.
        html: str | None = import_module("bayesat.teaching.notebook").html_of(self)
        return html
