from inquest.system.capture import Capture

FILLER = "a line of no interest\n" * 5_000


def captured(*blocks):
    capture = Capture(None, None, None)
    for block in (FILLER, *blocks, FILLER):
        capture.feed(block.encode())
    return capture.finish()


def test_with_no_log_an_error_in_the_middle_is_kept_and_masked():
    output = captured(FILLER, "KeyError: 7\n", "password=hunter2222\n")
    assert "KeyError: 7\npassword=[masked]\n" in output


def test_a_key_that_began_in_a_block_that_was_left_out_stays_masked():
    begin, end = (f"-----{word} RSA PRIVATE KEY-----\n" for word in ("BEGIN", "END"))
    output = captured(begin, f"{'Qk' * 10}FAIL{'Zz' * 10}\n{end}", "KeyError: 7\n")
    assert "ZzZz" not in output and "KeyError: 7" in output
