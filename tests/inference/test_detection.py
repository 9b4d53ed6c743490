from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from inference.findings import Defect
from inference.layers import fold_batch_norms, save_weights
from inference.locate.settings import CropSettings
from inference.metrics import BoxScores
from inference.runtime.reference import plain_runner
from inference.tools.defects.decoding import anchor_grid, decode, detector_network
from inference.tools.defects.device_tiles import DeviceTiles
from inference.tools.defects.loss import assign, complete_iou, detection_loss
from inference.tools.defects.neck_modules import MultiScaleAttention
from inference.tools.defects.network import DaerYolo
from inference.tools.defects.settings import (
    PAPER_AUGMENTATION,
    QUICK_AUGMENTATION,
    QUICK_SCHEDULE,
    WEIGHTS_FILE,
    DetectorSettings,
)
from inference.tools.defects.tiles import Example, TileSampler
from inference.tools.defects.training import StartingPoint, take_over, train_detector
from inference.training.settings import Job

SMALL = DetectorSettings(CropSettings((64, 64), 1, False), ("dark", "light"))


@pytest.mark.parametrize(
    ("iema", "eucb", "parameters", "gflops"),
    [
        (False, False, 2.58e6, 6.3),
        (True, False, 2.93e6, 6.9),
        (False, True, 2.67e6, 6.8),
        (True, True, 3.02e6, 7.4),
    ],
)
def test_the_four_variants_match_the_papers_table_2(iema, eucb, parameters, gflops):
    network = fold_batch_norms(DaerYolo(replace(SMALL, classes=tuple("abcdefgh"), iema=iema, eucb=eucb)))
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        assert network(torch.zeros(1, 640, 640, 3, dtype=torch.uint8)).shape == (1, 8400, 12)
    count = sum(weights.numel() for weights in network.parameters())
    assert count == (pytest.approx(parameters, rel=0.03) if iema or eucb else 2_583_712)
    assert counter.get_total_flops() / 1e9 == pytest.approx(gflops, rel=0.06)


def test_attention_equals_its_definition_group_by_group():
    torch.manual_seed(0)
    attention, x = MultiScaleAttention(32), torch.randn(2, 32, 6, 5)
    torch.nn.init.normal_(attention.norm_shift)
    torch.nn.init.normal_(attention.norm_scale)

    def weighted(maps, by):
        return (maps * by.mean(dim=(2, 3), keepdim=True).softmax(dim=1)).sum(dim=1, keepdim=True)

    expected = []
    for group in x.chunk(8, dim=1):
        rows, columns = (attention.directional(group.mean(dim=axis, keepdim=True)).sigmoid() for axis in (3, 2))
        first = functional.group_norm(group * rows * columns, 4, attention.norm_scale, attention.norm_shift, 1e-4)
        second = attention.local(group)
        expected.append(group * (weighted(first, second) + weighted(second, first)).sigmoid())
    assert torch.allclose(attention(x), torch.cat(expected, dim=1), atol=1e-5)


def test_complete_iou_on_known_boxes():
    box = torch.tensor([0.0, 0, 2, 2])
    assert complete_iou(box, box) == pytest.approx(1, abs=1e-5)
    assert complete_iou(box, box + 1) == pytest.approx(1 / 7 - 2 / 18, abs=1e-5)


@given(st.floats(3, 60), st.floats(3, 60))
def test_even_a_pinhole_gets_an_anchor(x, y):
    points = torch.from_numpy(anchor_grid((64, 64)))[:, :2]
    boxes = torch.cat([points - 10, points + 10], dim=1)[None]
    truth = torch.tensor([[0, 1, x - 1, y - 1, x + 1, y + 1]])
    _, places, _, targets = assign(boxes, torch.full((1, len(points), 2), 0.01), points, truth)
    assert len(places) > 0
    assert (targets > 0).all()


def test_a_batch_of_good_parts_has_a_loss():
    grid = torch.from_numpy(anchor_grid((64, 64)))
    assert detection_loss(torch.zeros(1, 84, 4, 16), torch.zeros(1, 84, 2), grid, torch.zeros(0, 6)) > 0


def test_decoding_suppresses_overlaps_only_within_a_class():
    output = np.full((84, 6), -20, np.float32)
    output[:, :4] = 2
    output[27, 4], output[28, 4], output[28, 5] = 3, 2, 1
    found = decode(output, SMALL, 0.25)
    assert found.classes.tolist() == [0, 1]
    assert found.boxes_xyxy.tolist() == [[12, 12, 44, 44], [20, 12, 52, 44]]


def squares(seed, count, side=64):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        picture = np.full((side, side, 3), 114, np.uint8)
        (x, y), width, kind = rng.integers(2, side - 26, 2), rng.integers(14, 24), rng.integers(2)
        picture[y : y + width, x : x + width] = 255 * kind
        yield Example(picture, np.array([[x, y, x + width, y + width]], float), np.array([kind]))


@pytest.mark.parametrize("augmentation", [replace(QUICK_AUGMENTATION, mosaic=1), PAPER_AUGMENTATION])
@pytest.mark.parametrize("done", [0, 0.999])
def test_boxes_stay_on_their_defects_through_augmentation(augmentation, done):
    examples = list(squares(0, 8, 256))
    sampler = TileSampler(examples, [CropSettings((256, 256), 1, False)], replace(augmentation, light=0), 16)
    batch = sampler.batch(np.random.default_rng(0), done)
    pictures, truth = batch.render(examples), batch.truth
    assert len(truth) > 3
    for place, kind, x1, y1, x2, y2 in truth.round().astype(int):
        assert abs(np.median(pictures[place, y1:y2, x1:x2]) - 255 * kind) < 30


@pytest.mark.parametrize("colours", [(), (3,)])
@pytest.mark.parametrize("augmentation", [QUICK_AUGMENTATION, PAPER_AUGMENTATION])
def test_a_device_draws_the_same_tiles(augmentation, colours):
    rng = np.random.default_rng(0)
    noise = [rng.integers(0, 256, (*rng.integers(90, 128, 2), *colours), np.uint8) for _ in range(5)]
    examples = [Example(cv2.blur(one, (3, 3)), np.array([[9.0, 9, 30, 30]]), np.array([0])) for one in noise]
    batch = TileSampler(examples, [CropSettings((128, 128), 1, False)], augmentation, 12).batch(rng, 0)
    assert len(batch.tiles) > len(batch.render(examples))
    drawn = (
        DeviceTiles(examples, torch.device("cuda" if torch.cuda.is_available() else "cpu")).render(batch).cpu().numpy()
    )
    assert abs(drawn.astype(int) - batch.render(examples)).max() <= 4


def test_the_detector_learns(tmp_path):
    train_detector(list(squares(0, 64)), SMALL, QUICK_SCHEDULE, QUICK_AUGMENTATION, Job(steps=150), tmp_path)
    run, scores = plain_runner(detector_network(SMALL, tmp_path).module()), BoxScores(SMALL.classes)
    for example in squares(1, 20):
        found = decode(run(example.pixels), SMALL, 0.01)
        rows = zip(found.classes, found.confidences.tolist(), found.boxes_xyxy, strict=True)
        scores.add(example.boxes_xyxy, example.classes, [Defect(SMALL.classes[kind], *rest) for kind, *rest in rows])
    assert scores.figures()["map50"] > 0.8


def test_starting_from_another_detector_keeps_shared_classes(tmp_path):
    old, classes = DaerYolo(SMALL), ("new", "other", "light")
    save_weights(old, np.zeros((64, 64, 3), np.uint8), tmp_path / WEIGHTS_FILE)
    new = DaerYolo(replace(SMALL, classes=classes))
    take_over(new, classes, StartingPoint(tmp_path, SMALL.classes))
    assert torch.allclose(new.to_8[0][0].weight, old.to_8[0][0].weight, atol=1e-3)
    assert torch.allclose(new.class_heads[0][-1].weight[2], old.class_heads[0][-1].weight[1], atol=1e-3)
    assert not torch.allclose(new.class_heads[0][-1].weight[0], old.class_heads[0][-1].weight[0], atol=1e-3)
