"""Tapped structures in a room, written from the physics and apart from the simulator."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import signal


@dataclass(frozen=True)
class Body:
    hertz: np.ndarray
    damping: np.ndarray
    loudness: np.ndarray
    waves: np.ndarray
    """Of each mode around the rim, which decides how a place excites it."""
    softening: np.ndarray
    """Of each mode's frequency, when fully loose."""
    rubbing: np.ndarray
    """The factor on each mode's damping, when fully loose."""

    def specimen(self, random, scatter=0.02, variety=1.0):
        count = len(self.hertz)
        return replace(
            self,
            hertz=self.hertz * (1 + scatter * (random.normal() + random.normal(size=count))),
            damping=self.damping * np.exp(0.2 * variety * random.normal(size=count)),
            loudness=self.loudness * np.exp(0.3 * variety * random.normal(size=count)),
        )

    def loosened(self, share):
        return replace(
            self,
            hertz=self.hertz * (1 - share * self.softening),
            damping=self.damping * self.rubbing**share,
        )


def design(random, rate, modes=14, damping=0.004):
    return Body(
        hertz=np.sort(np.exp(random.uniform(np.log(0.012), np.log(0.25), modes))) * rate,
        damping=damping * np.exp(0.5 * random.normal(size=modes)),
        loudness=np.exp(0.7 * random.normal(size=modes)),
        waves=random.integers(0, 5, modes),
        softening=random.uniform(0, 0.06, modes) * (random.random(modes) < 0.4),
        rubbing=np.exp(random.uniform(0, 1.2, modes)),
    )


def pulse(rate, seconds, strength=1.0):
    """A half sine, through an anti-alias filter; it starts ten samples in."""
    width = max(2, round(8 * seconds * rate))
    fine = np.pad(strength * np.sin(np.pi * (np.arange(width) + 0.5) / width), 80)
    return signal.resample_poly(fine, 1, 8)


def respond(body, force, rate, place=0.0, sensor=0):
    shapes = np.cos(body.waves * place + np.arange(len(body.hertz)))
    shapes = shapes * np.cos(body.waves * sensor + 0.3 * sensor) * body.loudness
    response = np.zeros(len(force))
    for hertz, damping, shape in zip(body.hertz, body.damping, shapes, strict=True):
        pole = np.exp(2 * np.pi * hertz * (-damping + 1j * np.sqrt(1 - damping**2)) / rate)
        response += shape * signal.lfilter(
            [0, pole.imag], [1, -2 * pole.real, abs(pole) ** 2], force
        )
    return response


def room(random, rate, reverberation=0.4, wet=0.5):
    """An impulse response: the direct sound, a few echoes, and a diffuse tail."""
    times = np.arange(round(reverberation * rate)) / rate
    tail = random.normal(size=len(times)) * 10 ** (-3 * times / reverberation) * (times > 0.004)
    tail *= wet / np.linalg.norm(tail)
    tail[np.round(random.uniform(0.002, 0.03, 5) * rate).astype(int)] += random.uniform(
        -0.3, 0.3, 5
    )
    tail[0] = 1
    return tail


def room_noise(random, rate, samples):
    """Hiss, rumble and hum, with an rms of one."""
    rumble = signal.lfilter([1], [1, -0.98], random.normal(size=samples))
    hum = np.sin(2 * np.pi * 100 * np.arange(samples) / rate)
    noise = 0.3 * random.normal(size=samples) + rumble / rumble.std() + 0.5 * hum
    return noise / noise.std()


def syllable(random, rate):
    """A voiced sound with a peak of one, which may start abruptly."""
    length = round(random.uniform(0.12, 0.3) * rate)
    pitch = random.uniform(90, 220) * np.linspace(1, random.uniform(0.8, 1.2), length)
    voice = np.diff(np.floor(np.cumsum(pitch) / rate), prepend=0)
    for low, high in ((300, 800), (900, 2200), (2400, 3200)):
        pole = np.exp((-300 + 2j * np.pi * random.uniform(low, high)) / rate)
        voice = signal.lfilter([1], [1, -2 * pole.real, abs(pole) ** 2], voice)
    times = np.arange(length) / rate
    voice *= np.minimum(1, times / random.uniform(0.004, 0.05)) * np.minimum(1, times[::-1] / 0.05)
    return (voice - voice.mean()) / np.abs(voice).max()


def handling(random, rate):
    """A thump or a scrape on the recorder, with a peak of one."""
    times = np.arange(round(0.15 * rate)) / rate
    noise = signal.lfilter([1], [1, -random.uniform(0.7, 0.995)], random.normal(size=len(times)))
    noise *= np.exp(-times / random.uniform(0.004, 0.04))
    return noise / np.abs(noise).max()


def add(track, sound, row):
    track[row : row + len(sound)] += sound[: len(track) - row]


def tapped(
    body,
    random,
    rate,
    times,
    *,
    sensors=1,
    force=False,
    noise=0.003,
    wander=0.05,
    echo=None,
    odd=None,
):
    """(samples, channels), the force first. `odd` maps a tap's number to what differs in it."""
    length = round((times[-1] + 0.6) * rate)
    forces, responses = np.zeros(length), np.zeros((sensors, length))
    for number, time in enumerate(times):
        blow = {"strength": 1.0, "width": 1.0, "place": 0.0, "bounce": 0.0}
        blow |= (odd or {}).get(number, {})
        strength = blow["strength"] * 2 ** random.uniform(-0.5, 0.5)
        shape = pulse(rate, 3 / rate * blow["width"] * random.uniform(0.85, 1.15), strength)
        row = max(0, round(time * rate) - 10)
        one = np.zeros(min(length - row, max(3 * round(rate), 30000)))
        add(one, shape, 0)
        if blow["bounce"]:
            add(one, 0.5 * shape, round(blow["bounce"] * rate))
        add(forces, one, row)
        place = blow["place"] + wander * random.normal()
        for sensor, response in enumerate(responses):
            add(response, respond(body, one, rate, place, sensor), row)
    usual = np.abs(respond(body, np.pad(pulse(rate, 3 / rate), (0, 2000)), rate)).max()
    if echo is not None:
        responses = signal.fftconvolve(responses, echo[None], axes=1)[:, :length]
    responses = responses / usual + noise * np.array(
        [room_noise(random, rate, length) for _ in responses]
    )
    forces += 0.001 * random.normal(size=length)
    return np.vstack([forces, responses] if force else [responses]).T


def flange_sounds(seed, rate=16000, specimens=4, places=4, taps=8):
    """Yields (state, specimen, samples): one recording of each specimen, state and place.

    Each tightening has its own scatter, and each recording its own microphone position and gain.
    """
    random = np.random.default_rng(seed)
    flange = design(random, rate, modes=int(random.integers(10, 25)))
    for number in range(specimens):
        specimen = flange.specimen(random)
        for state, share in (("tight", 0.0), ("half", 0.4), ("loose", 1.0)):
            body = specimen.loosened(share).specimen(random, scatter=0.003, variety=0.4)
            for place in range(places):
                times = 0.3 + np.cumsum(random.uniform(0.45, 0.8, taps))
                width = 2 ** random.uniform(-0.4, 0.4)
                sound = tapped(
                    body,
                    random,
                    rate,
                    times,
                    noise=10 ** random.uniform(-2.7, -2),
                    wander=0.1,
                    echo=room(random, rate, reverberation=0.3, wet=random.uniform(0.2, 0.6)),
                    odd={tap: {"place": 0.8 * place, "width": width} for tap in range(taps)},
                )
                yield state, f"F{number + 1}", sound * 2 ** random.uniform(-1, 1)
