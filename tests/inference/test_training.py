from dataclasses import replace

import pytest
import torch

from inference.layers import ConvNorm
from inference.tools.anomaly.settings import PAPER_SCHEDULE as ADAM
from inference.tools.defects.settings import PAPER_SCHEDULE as SGD
from inference.tools.defects.settings import QUICK_SCHEDULE as MUON
from inference.training.loop import fit
from inference.training.replay import replayed
from inference.training.settings import Job


def trained(schedule, job):
    torch.manual_seed(0)
    network = torch.nn.Sequential(ConvNorm(3, 8, 3), ConvNorm(8, 8, 3), torch.nn.Conv2d(8, 3, 3, padding=1))

    predict = replayed(network, lambda x: (network(x),))

    def loss(pictures):
        x = torch.from_numpy(pictures).to(job.device)
        return (predict(x)[0].float() - x).square().mean()

    steps = fit(network, lambda rng, _: rng.random((2, 3, 8, 8), dtype="float32"), loss, schedule, job, pictures=20)
    return steps, torch.cat([value.flatten() for value in network.state_dict().values()])


@pytest.mark.parametrize("schedule", [MUON, ADAM, SGD], ids=lambda schedule: schedule.optimiser)
def test_a_resumed_run_ends_where_a_whole_one_does(schedule, tmp_path):
    def interrupt(progress):
        if progress.step == 12:
            raise KeyboardInterrupt

    job = Job(seed=3, steps=30, checkpoint=tmp_path / "run.safetensors")
    with pytest.raises(KeyboardInterrupt):
        trained(schedule, replace(job, on_progress=interrupt))
    seen = []
    _, resumed = trained(schedule, replace(job, on_progress=seen.append))
    assert seen[0].step == 13
    assert torch.allclose(resumed, trained(schedule, Job(seed=3, steps=30))[1], atol=1e-6)
    assert not torch.allclose(resumed, trained(schedule, Job(seed=4, steps=30))[1], atol=1e-6)


def test_a_deadline_cuts_a_schedule_of_epochs_short():
    assert trained(replace(SGD, epochs=3), Job())[0] == 6
    assert trained(SGD, Job(deadline=0))[0] == 1
