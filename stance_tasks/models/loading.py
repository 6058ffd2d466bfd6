"""From stored bytes to a model of the right kind."""

from stance_tasks.errors import StanceError
from stance_tasks.models.archive import unpack
from stance_tasks.models.classifier import Classifier
from stance_tasks.models.linear import LinearModel
from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.network import NetworkModel

_KINDS: tuple[type[NetworkModel | LinearModel], ...] = (LstmModel, NetworkModel, LinearModel)


def load_classifier(name: str, data: bytes) -> Classifier:
    description, _ = unpack(data)
    for kind in _KINDS:
        if kind.kind == description["kind"]:
            try:
                return kind.from_bytes(data)
            except KeyError as part:
                raise StanceError(f'The model "{name}" lacks its {part}. Train it again.') from None
    raise StanceError(
        f'"{name}" holds word vectors, which label nothing. Pass it to `stance train sentiment --vectors`.'
    )
