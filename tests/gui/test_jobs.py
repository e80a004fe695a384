import threading
import time

from PySide6.QtWidgets import QWidget


def test_a_jobs_owner_is_freed_on_the_ui_thread_however_late_its_thread_ends(qtbot, document, settle):
    freed_in, may_work = [], threading.Event()

    class Page(QWidget):
        def __del__(self):
            freed_in.append(threading.current_thread())

    job = document.run(may_work.wait, owner=Page())
    job.ended.set = lambda: time.sleep(0.2)  # As when the system pauses the thread at its very end.
    del job
    may_work.set()
    settle(document)
    qtbot.waitUntil(lambda: bool(freed_in))

    assert freed_in == [threading.main_thread()]
