"""Takes MediaPipe's models out of its wheel, for the speed benchmark."""

from corpus.folder import folder_from_command_line
from real_models import fetch_models

MODELS = (
    "face_detection_short_range",
    "face_landmark",
    "hand_landmark_full",
    "palm_detection_lite",
    "pose_landmark_full",
    "selfie_segmentation",
)

if __name__ == "__main__":
    fetch_models("mediapipe==0.10.14", MODELS, folder_from_command_line(__doc__).path)
