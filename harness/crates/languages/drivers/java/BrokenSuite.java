package judgedriver;

/** Says why a suite can give no verdict. */
final class BrokenSuite extends Exception {
    BrokenSuite(String why) {
        super(why);
    }
}
