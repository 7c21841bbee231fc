from recorder.formats.base import Format

FORMAT = Format("otel", lambda _: None, lambda *_: iter(()))
