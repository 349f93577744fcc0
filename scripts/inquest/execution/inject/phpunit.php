<?php
// Runs before each PHP script, and has PHPUnit write a JUnit report into the run's folder.
(static function () {
    $words = $_SERVER['argv'] ?? [''];
    $isPhpunit = preg_match('/^phpunit(-[\d.]+)?(\.phar)?$/', basename($words[0] ?? ''));
    if (!$isPhpunit || getenv('INQUEST_CHANNEL') !== __DIR__ || preg_grep('/^--log-junit/', $words)) {
        return;
    }
    // A runner that a test starts is not part of this run.
    putenv('INQUEST_CHANNEL');
    unset($_SERVER['INQUEST_CHANNEL'], $_ENV['INQUEST_CHANNEL']);
    $report = sprintf('%s/phpunit-%.6F-%d.xml', __DIR__, microtime(true), getmypid());
    array_splice($_SERVER['argv'], 1, 0, ['--log-junit', $report]);
    $_SERVER['argc'] += 2;
})();
