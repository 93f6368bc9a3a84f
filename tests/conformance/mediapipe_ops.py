"""MediaPipe's custom ops in NumPy. tests/slow/test_mediapipe.py holds these to the real ones."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def transpose_convolution(images, weights, bias, strides, sides):
    """Spread the pixels apart, convolve fully, and cut the result evenly down to `sides`."""
    batch, height, width, channels = images.shape
    window = weights.shape[1:3]
    spread = np.zeros((batch, height * strides[0], width * strides[1], channels))
    spread[:, :: strides[0], :: strides[1]] = images
    padded = np.pad(spread, [(0, 0), *((size - 1, size - 1) for size in window), (0, 0)])
    patches = sliding_window_view(padded, window, axis=(1, 2))
    full = np.einsum("nyxchw,fhwc->nyxf", patches, weights[:, ::-1, ::-1]) + bias
    reached = (np.array([height, width]) - 1) * strides + window
    top, left = np.maximum(reached - sides, 0) // 2
    return full[:, top : top + sides[0], left : left + sides[1]]


def max_pooling(images, window, strides, is_padded):
    """Return each window's maximum, and its place there."""
    if is_padded:
        sides = np.array(images.shape[1:3])
        missing = np.maximum(window - ((sides - 1) % strides + 1), 0)
        margins = [(count // 2, count - count // 2) for count in missing]
        images = np.pad(images, [(0, 0), *margins, (0, 0)], constant_values=-np.inf)
    patches = sliding_window_view(images, window, axis=(1, 2))[:, :: strides[0], :: strides[1]]
    flat = patches.reshape(*patches.shape[:4], window[0] * window[1])
    return flat.max(-1), flat.argmax(-1) + 0.1


def max_unpooling(values, places, window):
    batch, height, width, channels = values.shape
    is_chosen = places.astype(int)[..., None, None] == np.arange(np.prod(window)).reshape(window)
    blocks = np.where(is_chosen, values[..., None, None], 0).transpose(0, 1, 4, 2, 5, 3)
    return blocks.reshape(batch, height * window[0], width * window[1], channels)


def landmarks_to_matrix(landmarks, options):
    """Points are complex numbers here, so to rotate is to multiply."""
    points = landmarks[0, :, :2] @ np.array([1, 1j])
    line = points[options["right_rotation_idx"]] - points[options["left_rotation_idx"]]
    turn = np.exp(1j * (np.angle(line) - options["target_rotation_radians"]))
    upright = points[list(options["subset_idxs"])] / turn
    centre = complex(*((part.min() + part.max()) / 2 for part in (upright.real, upright.imag)))
    width = np.ptp(upright.real) * options["scale_x"]
    height = np.ptp(upright.imag) * options["scale_y"]
    across, down = width / options["output_width"], 1j * height / options["output_height"]
    columns = turn * np.array([across, down, 0, centre - complex(width, height) / 2])
    return np.array([[columns.real, columns.imag, [0, 0, 1, 0], [0, 0, 0, 1]]])


def transform_landmarks(landmarks, matrix):
    moved = landmarks.astype(np.float64)
    moved[..., :2] = moved[..., :2] @ matrix[0, :2, :2].T + matrix[0, :2, 3]
    return moved


def transform_image(image, matrix, sides):
    """Each pixel of the image counts by a tent that peaks at its centre."""
    centres = np.stack(np.meshgrid(np.arange(sides[1]), np.arange(sides[0])), -1) + 0.5
    sources = transform_landmarks(centres, matrix) - 0.5

    def shares(positions, side):
        is_inside = (positions >= 0) & (positions <= side - 1)
        tents = np.maximum(1 - np.abs(positions[..., None] - np.arange(side)), 0)
        return tents * is_inside[..., None]

    down, across = shares(sources[..., 1], image.shape[1]), shares(sources[..., 0], image.shape[2])
    return np.einsum("yxh,yxw,nhwc->nyxc", down, across, image)
