import gymnasium
import imageio_ffmpeg
import pytest

import war_env  # noqa: F401

pytestmark = pytest.mark.extras


def test_record_video_writes_a_frame_for_each_step(tmp_path):

    env = gymnasium.make("war_env/War-v0", render_mode="rgb_array", ranks=5)
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    env.reset(seed=1)
    steps = 1
    while not env.step(0)[2]:
        steps += 1
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    assert imageio_ffmpeg.count_frames_and_secs(video)[0] == steps + 1
