import numpy as np
import pytest
from scipy import signal
from scipy.integrate import solve_ivp

from acquisition.backends.simulator import Conditions
from acquisition.backends.simulator.chain import (
    FILTER_DELAY_SAMPLES,
    GRAVITY,
    NEWTONS_PER_VOLT,
    SUSPENSION,
    Chain,
    ShakenChain,
)
from acquisition.errors import AcquisitionError

RATE = 512
TONES = np.array([23.0, 41.0, 66.0, 97.0])


def volts(seconds):
    onset = np.sin(np.pi / 2 * np.clip(seconds / 0.1, 0, 1)) ** 2
    return 0.15 * onset * np.sin(2 * np.pi * np.multiply.outer(seconds, TONES)).sum(axis=-1)


def newtons_laws(seconds, state, chain, bumper):
    position, velocity = state[:8], state[8:]
    loads = -chain.drag * velocity
    loads[0] += NEWTONS_PER_VOLT * volts(seconds) - SUSPENSION * position[0]
    for i in range(7):
        compression, closing = position[i] - position[i + 1], velocity[i] - velocity[i + 1]
        push = chain.springs[i] * compression + chain.dashpots[i] * closing
        if bumper and i == 4 and compression > chain.gap:
            overlap = compression - chain.gap
            push += max(0, chain.bumper_spring * overlap + chain.bumper_dashpot * closing)
        loads[i] -= push
        loads[i + 1] += push
    return np.concatenate([velocity, loads / chain.masses])


def respond(drive, **conditions):
    return ShakenChain(RATE, [0, 1, 2], Conditions(**conditions)).respond(drive)


def noise(seconds):
    return 0.2 * np.random.default_rng(0).standard_normal(seconds * RATE)


@pytest.mark.parametrize("bumper", [False, True])
def test_motion_follows_newtons_laws(bumper):
    chain, times = Chain.design(0), np.arange(4096) / (16 * RATE)
    arguments = {"t_eval": times, "args": (chain, bumper), "rtol": 1e-6, "atol": 1e-10}
    states = solve_ivp(newtons_laws, (0, 0.5), np.zeros(16), **arguments).y.T
    slopes = np.array(
        [newtons_laws(*step, chain, bumper) for step in zip(times, states, strict=True)]
    )
    anti_alias = signal.firwin(769, 0.45 * RATE, window=("kaiser", 7.5), fs=16 * RATE)
    expected = signal.resample_poly(slopes[:, [8, 13]] / GRAVITY, 1, 16, window=anti_alias)[:200]

    found = respond(volts(np.arange(256) / RATE), bumper=bumper)[2 * FILTER_DELAY_SAMPLES :][:200]

    assert np.all((found[:, 1:] - expected).std(axis=0) < 0.02 * expected.std(axis=0))
    assert found[:, 0] == pytest.approx(NEWTONS_PER_VOLT * volts(np.arange(200) / RATE), abs=0.05)


def test_blocks_join_with_no_seam():
    drive, chain = noise(1), ShakenChain(RATE, [0, 1, 2], Conditions(bumper=True))
    pieces = [chain.respond(piece) for piece in np.split(drive, [1, 1, 27, 130, 131, 400])]
    assert np.concatenate(pieces) == pytest.approx(respond(drive, bumper=True), abs=1e-4)


def test_the_bumper_is_felt_only_once_its_gap_closes_and_on_one_side():
    drive = noise(2)
    assert respond(drive / 50, bumper=True) == pytest.approx(respond(drive / 50), abs=1e-6)
    assert respond(-drive) == pytest.approx(-respond(drive), abs=1e-5)
    pushed, pulled = respond(drive, bumper=True)[:, 2], respond(-drive, bumper=True)[:, 2]
    assert np.std(pushed + pulled) > 0.2 * np.std(pushed)


def test_conditions_act_on_the_drive_and_the_modes():
    drive = noise(16)
    plain = respond(drive)
    assert respond(drive, drive_gain_db=6) == pytest.approx(plain * 10**0.3, abs=1e-4)
    hertz, power = signal.welch(plain[:, 0], RATE)
    tilt = 10 * np.log10(signal.welch(respond(drive, drive_slope_db=4)[:, 0], RATE)[1] / power)
    assert np.interp([20, 180], hertz, tilt) == pytest.approx([-1.6, 1.6], abs=0.1)

    def first_mode(**conditions):
        ringing = respond(np.eye(1, 8 * RATE)[0], **conditions)[:, 1]
        return np.abs(np.fft.rfft(ringing))[80:260].argmax() / 8 + 10

    assert first_mode() == pytest.approx(22.1, abs=0.3)
    assert first_mode(stiffness_scale=1.21) == pytest.approx(1.1 * first_mode(), abs=0.2)
    assert first_mode(design=3) != first_mode()


def test_the_bumper_can_be_taken_out_in_mid_run():
    chain = ShakenChain(RATE, [2], Conditions(bumper=True))
    chain.respond(noise(1))
    chain.set_conditions(Conditions())
    assert chain.respond(noise(5))[-RATE:, 0] == pytest.approx(
        respond(noise(5))[-RATE:, 2], abs=0.01
    )


def test_a_terminal_that_the_chain_lacks_is_refused():
    with pytest.raises(AcquisitionError, match="ai0 to ai8"):
        ShakenChain(RATE, [9], Conditions())
