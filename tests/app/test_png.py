import io

import cv2
import numpy as np
import PIL.Image
from hypothesis import given
from hypothesis import strategies as st

from app.store.png import encode_png


@given(st.integers(1, 1500), st.integers(1, 700), st.sampled_from([(), (3,)]), st.sampled_from([np.uint8, np.uint16]))
def test_other_decoders_read_back_every_pixel(height, width, colours, depth):
    picture = np.random.default_rng(height).integers(0, np.iinfo(depth).max, (height, 2 * width, *colours), depth)
    picture = picture[:, ::2]  # a camera's rows need not lie end to end
    data = encode_png(picture)
    PIL.Image.open(io.BytesIO(data)).verify()
    assert np.array_equal(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED), picture)
