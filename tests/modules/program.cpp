double first();
double second();

int main() { return first() == 1 && second() == 1 ? 0 : 1; }
