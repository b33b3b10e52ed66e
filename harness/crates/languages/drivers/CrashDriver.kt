// Runs a tool, and tells by the exit code what exception any of its threads died of:
// `CrashDriver CLASS ARGS`. The engine's check/exception.rs lists the codes.
@file:JvmName("CrashDriver")

package judgedriver

fun main(words: Array<String>) {
    Thread.setDefaultUncaughtExceptionHandler { thread, error ->
        System.err.print("Exception in thread \"${thread.name}\" ")
        error.printStackTrace()
        val code = when (error) {
            is AssertionError -> 241
            is IndexOutOfBoundsException, is NoSuchElementException, is NumberFormatException -> 242
            else -> 243
        }
        Runtime.getRuntime().halt(code)
    }
    val main = Class.forName(words[0]).getDeclaredMethod("main", Array<String>::class.java)
    main.isAccessible = true
    try {
        main.invoke(null, words.copyOfRange(1, words.size))
    } catch (wrapped: java.lang.reflect.InvocationTargetException) {
        throw wrapped.targetException
    }
}
