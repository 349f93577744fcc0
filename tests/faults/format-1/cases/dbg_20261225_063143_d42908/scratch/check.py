import sys
sys.path.insert(0, '.')
from cart import total

assert total([1, 2]) == 3, total([1, 2])
