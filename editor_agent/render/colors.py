"""Colours as #rrggbb, and how legible one is on another by the measure of WCAG."""

WHITE, BLACK = "#ffffff", "#000000"
TEXT_CONTRAST = 4.5
_STEPS = 100


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def mixed(color: str, other: str, share: float) -> str:
    """With that share of the other."""
    pairs = zip(bytes.fromhex(color[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + share * (theirs - own)) for own, theirs in pairs).hex()


def legible_on(ground: str, color: str) -> str:
    """The colour, made just as much darker or lighter as text on that ground needs."""
    extreme = max(BLACK, WHITE, key=lambda each: contrast(each, ground))
    return next(shade for shade in _towards(extreme, color) if contrast(shade, ground) >= TEXT_CONTRAST)


def as_light_as(model: str, color: str) -> str:
    shades = [*_towards(BLACK, color), *_towards(WHITE, color)]
    return min(shades, key=lambda shade: contrast(shade, model))


def _towards(other: str, color: str) -> list[str]:
    return [mixed(color, other, step / _STEPS) for step in range(_STEPS + 1)]


def _luminance(color: str) -> float:
    shares = [value / 255 for value in bytes.fromhex(color[1:])]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
