# Runs Inquest from PowerShell, on the first Python 3.9 or later that works.
#
# PowerShell alters a script's arguments: it drops the first `--`, splits `-a.b` and `-a:b`, and makes a list of
# `a,b` and a number of `1.10`. So literal words are read from the call's source. Nothing is evaluated twice.

Set-StrictMode -Off
$ErrorActionPreference = 'Continue'
$PSNativeCommandUseErrorActionPreference = $false

function Find-Call($Invocation, $Caller) {
    if (-not $Caller.Position) { return }
    $source = $Caller.Position.StartScriptPosition.GetFullScript()
    $tree = [Management.Automation.Language.Parser]::ParseInput($source, [ref]$null, [ref]$null)
    $tree.Find({
            $args[0] -is [Management.Automation.Language.CommandAst] -and
            $args[0].Extent.StartLineNumber -eq $Invocation.ScriptLineNumber -and
            $args[0].Extent.StartColumnNumber -eq $Invocation.OffsetInLine
        }, $true)
}

function ConvertTo-Words($Value) {
    foreach ($item in $Value) { "$item" }
}

# The words that a program would have got, or nothing if the source doesn't account for each value.
function Get-TypedWords($Call, $Values) {
    $elements = @($Call.CommandElements | Select-Object -Skip 1)
    $dropped = $elements | Where-Object { $_.Extent.Text -eq '--' } | Select-Object -First 1
    $splats = @($elements | Where-Object { $_.Splatted }).Count
    $splatted = $Values.Count - ($elements.Count - $splats - [int][bool]$dropped + @($elements | Where-Object { $_.Argument }).Count)
    if ($splats -gt 1 -or $splatted -lt 0 -or ($splatted -and -not $splats)) { return }
    $words, $at, $previous = [Collections.Generic.List[string]]::new(), 0, $null
    foreach ($element in $elements) {
        $prefix, $value = '', $element
        if ($element.Argument) {
            $value = $element.Argument
            $prefix = $element.Extent.Text.Substring(0, $value.Extent.StartOffset - $element.Extent.StartOffset)
            $at++
        }
        $typed = @(
            if ($element -eq $dropped) { '--' }
            elseif ($element.Splatted) { for ($i = 0; $i -lt $splatted; $i++) { ConvertTo-Words $Values[$at++] } }
            elseif ($value -is [Management.Automation.Language.ArrayLiteralAst]) { (ConvertTo-Words $Values[$at++]) -join ',' }
            elseif ($value.GetType().Name -eq 'ConstantExpressionAst') { $value.Extent.Text; $at++ }
            else { ConvertTo-Words $Values[$at++] }
        )
        if ($previous.Extent.Text -like '-?*' -and $previous.Extent.EndOffset -eq $element.Extent.StartOffset) {
            $prefix = $words[$words.Count - 1] + $prefix
            $words.RemoveAt($words.Count - 1)
        }
        if ($prefix) { $typed = @($prefix + ($typed -join ' ')) }
        $words.AddRange([string[]]$typed)
        $previous = $element
    }
    , $words
}

# A shim is asked for the interpreter behind it, which also shows that it works.
function Find-Python {
    $names = @('python3', 'python', 'py') + (15..9 | ForEach-Object { "python3.$_" })
    if ($env:INQUEST_PYTHON) { $names = @([WildcardPattern]::Escape($env:INQUEST_PYTHON)) }
    $question = 'import sys; print(sys.executable * (sys.version_info >= (3, 9)))'
    $path = $env:PATH
    try {
        # A relative folder on the PATH is the user's project, and is passed over.
        $folders = "$path".Split([IO.Path]::PathSeparator) | Where-Object { $_ -match '^"?([A-Za-z]:)?[\\/]' }
        $env:PATH = $folders -join [IO.Path]::PathSeparator
        foreach ($name in $names) {
            foreach ($found in Get-Command $name -CommandType Application -All -ErrorAction Ignore) {
                try { $python = "$(& $found.Path -I -S -X utf8 -c $question 2>$null)" } catch { continue }
                if ([IO.File]::Exists($python)) { return $python }
            }
        }
    } finally { $env:PATH = $path }
}

function Write-Failure($Code, $Message, $Next, $Words) {
    $own = foreach ($word in $Words) { if ($word -eq '--') { break }; $word }
    if ($own -ccontains '--json') {
        '{"error": {"code": "' + $Code + '", "message": "' + $Message + '", "next": "' + $Next + '"}}'
    } else {
        [Console]::Error.WriteLine("$Message`nNext: $Next")
    }
}

$call = Find-Call $MyInvocation @(Get-PSCallStack)[1]
$words = if ($call) { Get-TypedWords $call $args }
if ($null -eq $words) {
    $words = @(foreach ($value in $args) { ConvertTo-Words $value })
    if ($call.CommandElements | Where-Object { $_.Extent.Text -eq '--' }) {
        Write-Failure 'usage' 'PowerShell dropped the -- of this call.' "Write it in quotes, as '--'." $words
        exit 2
    }
}

# Inquest reads and writes UTF-8, and PowerShell converts what passes through a pipeline.
$OutputEncoding = [Text.UTF8Encoding]::new($false)
$consoleEncoding = [Console]::OutputEncoding
try { [Console]::OutputEncoding = $OutputEncoding } catch { $consoleEncoding = $null }
try {
    $python = Find-Python
    if (-not $python) {
        $why = if ($env:INQUEST_PYTHON) { 'INQUEST_PYTHON names none that works' } else { 'none that works is on the PATH' }
        Write-Failure 'no_python' "Inquest needs Python 3.9 or later, and $why." 'Install one, or set INQUEST_PYTHON to its path.' $words
        exit 2
    }
    # As one encoded word, since Windows PowerShell drops a program's empty arguments and their quotes.
    $text = -join @($words | ForEach-Object { "$_`0" })
    $start = '-E', "$PSScriptRoot/../scripts/launch.py", ('--encoded-words=' + [Convert]::ToBase64String($OutputEncoding.GetBytes($text)))
    if ($MyInvocation.ExpectingInput) { $input | & $python @start } else { & $python @start }
    exit $LASTEXITCODE
} finally {
    if ($consoleEncoding) { [Console]::OutputEncoding = $consoleEncoding }
}
